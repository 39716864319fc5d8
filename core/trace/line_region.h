#pragma once

#include <vector>

namespace smscope {

struct Line {
    double offset = 0;
    double slope = 0;

    [[nodiscard]] double at(double x) const { return offset + slope * x; }
};

/// Every line that passes within a tolerance of all the points added so far. That set is a small convex
/// polygon in (offset, slope), so adding a point takes near-constant time.
class LineRegion {
public:
    /// Starts from the point (0, 0).
    LineRegion(double tolerance, double least_slope, double most_slope);

    [[nodiscard]] bool admits(double x, double y) const;
    /// The point must be admitted.
    void add(double x, double y);

    /// The region's centre of mass: the best guess when errors are spread evenly, as rounding's are.
    [[nodiscard]] Line centre() const;
    /// The central line of this slope, or `otherwise` if the region has none.
    [[nodiscard]] Line with_slope(double slope, Line otherwise) const;

private:
    /// Keeps the lines for which sign * (at(x) - y) is at most the tolerance.
    void clip(double x, double y, double sign);

    double tolerance_;
    std::vector<Line> corners_;
    std::vector<Line> scratch_;
};

} // namespace smscope
