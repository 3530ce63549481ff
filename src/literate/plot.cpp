#include "literate/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace raido::literate {
namespace {

/// From Okabe and Ito's palette, whose colours the colour-blind can tell apart.
constexpr std::string_view line_colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                             "#e69f00", "#56b4e9", "#000000"};
constexpr double letter_width = 7;
constexpr double line_height = 20;
constexpr double margin = 14;

struct Point {
  double x;
  double y;
};

bool has_point(const Table& table, std::size_t row) {
  return std::isfinite(table.at(row, 0)) && std::isfinite(table.at(row, 1));
}

/// The range of one column, widened to round numbers. Its arithmetic is in `long double`, since the
/// difference of two doubles may overflow.
class Axis {
 public:
  /// There will be at most about `ticks` steps between labels.
  Axis(const std::vector<Table>& tables, std::size_t column, double ticks) {
    const auto [least, most] = range_of(tables, column);
    const long double least_step = (most - least) / std::max(ticks, 1.0);
    const long double power = std::pow(10.0L, std::floor(std::log10(least_step)));
    for (const int multiple : {10, 5, 2, 1}) {
      if (multiple * power * (1 + slack) >= least_step) {
        step_ = multiple * power;
      }
    }
    first_ = std::floor(least / step_ + slack);
    steps_ = std::max(1, static_cast<int>(std::ceil(most / step_ - slack) - first_));
  }

  int steps() const { return steps_; }

  /// How far along the axis a number is, from 0 to 1.
  double fraction(double number) const {
    return static_cast<double>((number / step_ - first_) / steps_);
  }

  /// It has enough digits to differ from its neighbours.
  std::string label(int step) const {
    const auto digits = static_cast<int>(std::log10(std::abs(first_) + steps_)) + 2;
    return fmt::format("{:.{}g}", (first_ + step) * step_, std::max(digits, 6));
  }

  double label_width() const {
    std::size_t letters = 0;
    for (int step = 0; step <= steps_; ++step) {
      letters = std::max(letters, label(step).size());
    }
    return static_cast<double>(letters) * letter_width;
  }

 private:
  /// A number such as 0.1f32 is a little off, which should not cost a whole step more.
  static constexpr long double slack = 1e-4L;

  /// The least is always below the most.
  static std::pair<long double, long double> range_of(const std::vector<Table>& tables,
                                                      std::size_t column) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const Table& table : tables) {
      for (std::size_t row = 0; row < table.rows(); ++row) {
        if (has_point(table, row)) {
          least = std::min(least, table.at(row, column));
          most = std::max(most, table.at(row, column));
        }
      }
    }
    if (least > most) {
      return {0, 1};
    }
    const long double room = least < most ? 0 : std::max(1.0, std::abs(least) / 10);
    return {least - room, most + room};
  }

  long double step_ = 1;
  long double first_ = 0;  ///< The start of the axis, counted in steps.
  int steps_ = 1;
};

/// The rectangle inside the axes, in pixels from the top left.
struct PlotArea {
  double left;
  double top;
  double width;
  double height;

  Point at(double across, double up) const {
    return {left + across * width, top + (1 - up) * height};
  }
};

/// The `d` attribute of an SVG path. Of the points that follow each other in one column of half a
/// pixel, only the first, the last and the extremes are kept, which draws the same line. So a
/// million points of a function make a small file.
class PathText {
 public:
  void add(Point point) {
    if (!column_.empty() && std::floor(2 * point.x) != std::floor(2 * column_[0].x)) {
      write_column();
    }
    column_.push_back(point);
  }

  void lift_pen() {
    write_column();
    is_drawing_ = false;
  }

  const std::string& text() const { return text_; }

 private:
  void write_column() {
    if (column_.empty()) {
      return;
    }
    const auto [top, bottom] = std::ranges::minmax_element(column_, {}, &Point::y);
    for (auto point = column_.begin(); point != column_.end(); ++point) {
      if (point == column_.begin() || point == top || point == bottom ||
          point + 1 == column_.end()) {
        // `h0` is a line of no length, which makes a lone point show as a dot.
        const std::string place = fmt::format("{:.1f},{:.1f}", point->x, point->y);
        text_ += is_drawing_ ? "L" + place : "M" + place + "h0";
        is_drawing_ = true;
      }
    }
    column_.clear();
  }

  std::string text_;
  std::vector<Point> column_;
  bool is_drawing_ = false;
};

/// Once the colours are used up, they come again with ever longer dashes.
std::string svg_line(std::string_view path, std::size_t series) {
  const std::size_t round = series / std::size(line_colours);
  return fmt::format(
      "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\" stroke-linecap=\"round\" "
      "stroke-linejoin=\"round\"{}/>\n",
      path, line_colours[series % std::size(line_colours)],
      round == 0 ? "" : fmt::format(" stroke-dasharray=\"{} 5\"", 3 * round));
}

/// The text is a number or a Futhark name, so it has nothing that XML needs escaped.
std::string svg_text(Point place, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", place.x,
                     place.y + 4, anchor, text);
}

std::string svg_rule(Point from, Point to) {
  return fmt::format(
      "<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" stroke=\"#ddd\"/>\n", from.x,
      from.y, to.x, to.y);
}

/// Appends the legend in rows along the top, and gives the height that it takes.
double draw_legend(std::string& svg, const std::vector<Table>& tables, double width) {
  if (tables[0].name.empty()) {
    return 0;
  }
  constexpr double sample_width = 20;
  Point place{margin, margin};
  for (std::size_t series = 0; series < tables.size(); ++series) {
    const std::string& name = tables[series].name;
    const double room = sample_width + static_cast<double>(name.size() + 3) * letter_width;
    if (place.x > margin && place.x + room > width) {
      place = {margin, place.y + line_height};
    }
    svg += svg_line(fmt::format("M{},{}h{}", place.x, place.y, sample_width), series);
    svg += svg_text({place.x + sample_width + letter_width, place.y}, "start", name);
    place.x += room;
  }
  return place.y + line_height - margin;
}

void draw_grid(std::string& svg, const PlotArea& area, const Axis& across, const Axis& up) {
  for (int step = 0; step <= across.steps(); ++step) {
    const double fraction = static_cast<double>(step) / across.steps();
    const Point foot = area.at(fraction, 0);
    svg += svg_rule(foot, area.at(fraction, 1));
    svg += svg_text({foot.x, foot.y + margin}, "middle", across.label(step));
  }
  for (int step = 0; step <= up.steps(); ++step) {
    const double fraction = static_cast<double>(step) / up.steps();
    const Point side = area.at(0, fraction);
    svg += svg_rule(side, area.at(1, fraction));
    svg += svg_text({side.x - letter_width, side.y}, "end", up.label(step));
  }
}

std::string path_of_table(const Table& table, const PlotArea& area, const Axis& across,
                          const Axis& up) {
  PathText path;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (has_point(table, row)) {
      path.add(area.at(across.fraction(table.at(row, 0)), up.fraction(table.at(row, 1))));
    } else {
      path.lift_pen();
    }
  }
  path.lift_pen();
  return path.text();
}

/// The horizontal axis has fewer labels if they are long.
Axis horizontal_axis(const std::vector<Table>& tables, double width) {
  constexpr double spacing = 50;
  const Axis axis(tables, 0, width / spacing);
  const double needed = axis.label_width() + 2 * margin;
  return needed <= spacing ? axis : Axis(tables, 0, width / needed);
}

}  // namespace

std::string draw_plot(const std::vector<Table>& tables, double width, double height) {
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
      "viewBox=\"0 0 {0} {1}\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#333\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n",
      width, height);
  PlotArea area{};
  area.top = margin + draw_legend(svg, tables, width);
  area.height = std::max(1.0, height - area.top - 2 * margin);
  const Axis up(tables, 1, area.height / (1.5 * line_height));
  area.left = margin + up.label_width();
  const Axis across = horizontal_axis(tables, width - area.left - margin);
  // The first and the last label are centred on the corners, and so stick out.
  const double overhang = (margin + across.label_width()) / 2;
  area.left = std::max(area.left, overhang);
  area.width = std::max(1.0, width - area.left - std::max(margin, overhang));

  draw_grid(svg, area, across, up);
  for (std::size_t series = 0; series < tables.size(); ++series) {
    svg += svg_line(path_of_table(tables[series], area, across, up), series);
  }
  return svg + "</svg>\n";
}

}  // namespace raido::literate
