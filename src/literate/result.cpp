#include "literate/result.h"

#include <fmt/format.h>

#include "literate/audio.h"
#include "literate/gnuplot.h"
#include "literate/markdown.h"
#include "literate/pixels.h"
#include "literate/plot.h"
#include "literate/video.h"
#include "support/file.h"
#include "tools/script.h"

namespace raido::literate {
namespace {

std::string replaced(std::string_view text, std::string_view old, std::string_view replacement) {
  std::string result;
  for (std::size_t at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

/// Each `show` gives the Markdown for one kind of directive.
class Presenter {
 public:
  Presenter(const Directive& directive, const Surroundings& surroundings)
      : directive_(directive),
        surroundings_(surroundings),
        server_(surroundings.server),
        media_(surroundings.media),
        value_(evaluate_script(server_, directive.expression, directive.span.describe(),
                               surroundings.folder, surroundings.log)) {}

  /// As in Futhark's documents, each row of an array starts a line, and `=` has no spaces.
  std::string show_value() {
    return fenced(replaced(replaced(text_of(server_, value_), "], [", "],\n["), " = ", "="));
  }

  std::string show_image() {
    const tools::Picture picture = picture_of(array("a picture"));
    return embed(encode_picture(picture, directive_.extension), directive_.extension, "img");
  }

  std::string show_video() {
    const std::string draft = media_.new_draft(directive_.extension);
    write_video(server_, value_, directive_, draft, surroundings_.log);
    // A GIF itself says whether it repeats. In HTML, even `loop="false"` would turn that on.
    Words attributes;
    if (directive_.extension != "gif" && directive_.repeats.value_or(false)) {
      attributes.emplace_back("loop=\"true\"");
    }
    if (directive_.extension != "gif" && directive_.starts_at_once) {
      attributes.emplace_back("autoplay=\"true\"");
    }
    return embedded(media_.add(draft, directive_.file, "video"),
                    fmt::format("{}", fmt::join(attributes, " ")));
  }

  std::string show_audio() {
    const std::string draft = media_.new_draft(directive_.extension);
    write_sound(sound_of(array("a sound"), directive_.sampling_frequency), draft);
    return embedded(media_.add(draft, directive_.file, "output"));
  }

  std::string show_plot() {
    const std::optional<Table> only = table_of(server_, value_);
    const std::vector<Table> tables = only ? std::vector{*only} : tables_of_fields(server_, value_);
    const auto is_pair = [](const Table& table) { return table.columns.size() == 2; };
    if (tables.empty() || !std::ranges::all_of(tables, is_pair)) {
      throw wrong_type("a plot is a pair of arrays of numbers, or a record of such pairs");
    }
    const auto width = static_cast<double>(directive_.width);
    const auto height = static_cast<double>(directive_.height);
    return embed(draw_plot(tables, width, height), "svg", "plot");
  }

  std::string show_gnuplot() {
    const std::vector<Table> tables = tables_of_fields(server_, value_);
    if (tables.empty() && type_of(server_, value_) != "()") {
      throw wrong_type("gnuplot takes a record whose fields are tuples of arrays of numbers");
    }
    const Drawing drawing = run_gnuplot(tables, directive_.gnuplot_script, surroundings_.folder);
    return embed(drawing.bytes, drawing.extension, "plot");
  }

 private:
  UserError wrong_type(std::string_view rule) {
    return UserError(fmt::format("{}, but this is {}", rule, type_of(server_, value_)));
  }

  tools::Value array(std::string_view what) {
    std::optional<tools::Value> data = as_data(server_, value_);
    if (!data) {
      throw wrong_type(fmt::format("{} is an array of scalars", what));
    }
    return std::move(*data);
  }

  std::string embed(std::string_view bytes, std::string_view extension, std::string_view role) {
    const std::string draft = media_.new_draft(extension);
    write_file(draft, bytes);
    return embedded(media_.add(draft, directive_.file, role));
  }

  const Directive& directive_;
  const Surroundings& surroundings_;
  tools::Server& server_;
  MediaFolder& media_;
  tools::ScriptValue value_;
};

}  // namespace

std::string result_of(const Directive& directive, const Surroundings& surroundings) {
  Presenter presenter(directive, surroundings);
  switch (directive.kind) {
    case Directive::Kind::Value: return presenter.show_value();
    case Directive::Kind::Image: return presenter.show_image();
    case Directive::Kind::Video: return presenter.show_video();
    case Directive::Kind::Audio: return presenter.show_audio();
    case Directive::Kind::Plot: return presenter.show_plot();
    case Directive::Kind::Gnuplot: return presenter.show_gnuplot();
  }
  throw InternalError("a directive is of no known kind");
}

}  // namespace raido::literate
