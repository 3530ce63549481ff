#include "api/manifest.h"

#include <nlohmann/json.hpp>

#include "api/library.h"

namespace raido::api {
namespace {

using Json = nlohmann::json;
using Kind = ApiType::Kind;

Json operations(const ApiType& type, std::initializer_list<const char*> names) {
  Json all = Json::object();
  for (const char* name : names) {
    all[name] = api_function(name, type);
  }
  return all;
}

Json fields(const ApiType& type, const ApiTypes& types) {
  Json all = Json::array();
  for (const ApiType::Member& field : type.members) {
    all.push_back({{"name", field.label},
                   {"type", types[field.type].name},
                   {"project", api_function("project", type, field.label)}});
  }
  return all;
}

Json variants(const ApiType& type, const ApiTypes& types) {
  Json all = Json::array();
  for (const std::string& name : type.variants) {
    all.push_back({{"name", name},
                   {"construct", api_function("new", type, name)},
                   {"destruct", api_function("destruct", type, name)},
                   {"payload", Json::array()}});
  }
  for (const ApiType::Member& member : type.members) {
    all[member.variant]["payload"].push_back(types[member.type].name);
  }
  return all;
}

Json describe(const ApiType& type, const ApiTypes& types, bool spreads_tuples) {
  const Json shape = {{"rank", type.rank}, {"elemtype", types[type.element_type].name}};
  Json json = {{"ctype", type.c_type()}};
  if (type.kind == Kind::Primitive) {
    json["kind"] = "array";
    json["ops"] =
        operations(type, {"free", "shape", "values", "values_raw", "new", "new_raw", "index"});
    json.update(shape);
    return json;
  }
  json["kind"] = "opaque";
  json["ops"] = operations(type, {"free", "store", "restore"});
  // Since 0.26 the schema has no place for an abstract type but as a record that shows no fields.
  if (type.kind == Kind::Record || (type.kind == Kind::Abstract && !spreads_tuples)) {
    json["record"] = {{"new", api_function("new", type)}, {"fields", fields(type, types)}};
  } else if (type.kind == Kind::Sum) {
    json["sum"] = {{"variant", api_function("variant", type)}, {"variants", variants(type, types)}};
  } else if (type.kind == Kind::Array) {
    Json& array = json[type.members.empty() ? "opaque_array" : "record_array"];
    array = operations(type, {"index", "shape", "new", "set"});
    array.update(shape);
    if (!type.members.empty()) {
      array["zip"] = api_function("zip", type);
      array["fields"] = fields(type, types);
    }
  }
  return json;
}

Json describe(const ir::EntryPoint& entry, const ApiTypes& types, bool spreads_tuples) {
  Json json = {{"cfun", entry_function(entry, types)},
               {"attributes", entry.attributes},
               {"doc", entry.documentation},
               {"inputs", Json::array()}};
  for (const ir::EntryValue& parameter : entry.parameters) {
    const std::string unnamed = "in" + std::to_string(json["inputs"].size());
    json["inputs"].push_back({{"name", parameter.name.empty() ? unnamed : parameter.name},
                              {"type", types[types.index_of(parameter.type)].name},
                              {"unique", parameter.unique}});
  }
  const ApiType& result = types[types.index_of(entry.result.type)];
  const auto output = [&](const ApiType& type) {
    return Json{{"type", type.name}, {"unique", entry.result.unique}};
  };
  if (!spreads_tuples) {
    json["output"] = output(result);
  } else if (!is_written_tuple(result)) {
    json["outputs"].push_back(output(result));
  } else {
    for (const ApiType::Member& field : result.members) {
      json["outputs"].push_back(output(types[field.type]));
    }
  }
  return json;
}

}  // namespace

std::string manifest(const ir::Program& program, const ApiTypes& types,
                     const std::vector<Name>& tuning_names, std::string_view backend,
                     bool spreads_tuples) {
  Json json = {{"backend", backend},
               {"version", spreads_tuples ? "0.25.27" : "0.27.1"},
               {"entry_points", Json::object()},
               {"types", Json::object()}};
  Json tuning = Json::array();
  for (const Name name : tuning_names) {
    tuning.push_back(name.str());
  }
  for (const ir::EntryPoint& entry : program.entry_points) {
    Json& described = json["entry_points"][entry.name.str()];
    described = describe(entry, types, spreads_tuples);
    described["tuning_params"] = tuning;
  }
  for (const ApiType& type : types.all()) {
    if (!type.is_scalar()) {
      json["types"][type.name] = describe(type, types, spreads_tuples);
    }
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace raido::api
