#include "core/trace/line_region.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

Line line_between(Line from, Line to, double fraction) {
    return {from.offset + fraction * (to.offset - from.offset),
            from.slope + fraction * (to.slope - from.slope)};
}

} // namespace

LineRegion::LineRegion(double tolerance, double least_slope, double most_slope)
    : tolerance_(tolerance), corners_{{-tolerance, least_slope},
                                      {tolerance, least_slope},
                                      {tolerance, most_slope},
                                      {-tolerance, most_slope}} {}

bool LineRegion::admits(double x, double y) const {
    // The region is convex: if one corner is not too high at x and one not too low, some line between fits.
    return std::ranges::any_of(corners_, [&](Line line) { return line.at(x) - y < tolerance_; }) &&
           std::ranges::any_of(corners_, [&](Line line) { return y - line.at(x) < tolerance_; });
}

void LineRegion::add(double x, double y) {
    clip(x, y, 1);
    clip(x, y, -1);
}

void LineRegion::clip(double x, double y, double sign) {
    const auto excess = [&](Line line) { return sign * (line.at(x) - y) - tolerance_; };
    // Walks round the polygon, keeping the corners on the good side and adding one wherever an edge crosses
    // over.
    scratch_.clear();
    Line previous = corners_.back();
    for (const Line corner : corners_) {
        if ((excess(previous) > 0) != (excess(corner) > 0)) {
            scratch_.push_back(
                line_between(previous, corner, excess(previous) / (excess(previous) - excess(corner))));
        }
        if (excess(corner) <= 0) {
            scratch_.push_back(corner);
        }
        previous = corner;
    }
    if (!scratch_.empty()) {
        corners_.swap(scratch_);
    }
}

Line LineRegion::centre() const {
    // The polygon is a fan of triangles from its first corner. Each counts by its area.
    const Line origin = corners_.front();
    double area = 0;
    Line moment;
    for (size_t i = 2; i < corners_.size(); ++i) {
        const Line a{corners_[i - 1].offset - origin.offset, corners_[i - 1].slope - origin.slope};
        const Line b{corners_[i].offset - origin.offset, corners_[i].slope - origin.slope};
        const double triangle = std::abs(a.offset * b.slope - a.slope * b.offset);
        area += triangle;
        moment = {moment.offset + triangle * (a.offset + b.offset) / 3,
                  moment.slope + triangle * (a.slope + b.slope) / 3};
    }
    return area > 0 ? Line{origin.offset + moment.offset / area, origin.slope + moment.slope / area} : origin;
}

Line LineRegion::with_slope(double slope, Line otherwise) const {
    // A slope is a level cut through the polygon, and the answer is midway between the edges that it meets.
    double sum = 0;
    int crossings = 0;
    Line previous = corners_.back();
    for (const Line corner : corners_) {
        if ((previous.slope > slope) != (corner.slope > slope)) {
            sum += line_between(previous, corner, (slope - previous.slope) / (corner.slope - previous.slope))
                       .offset;
            ++crossings;
        }
        previous = corner;
    }
    return crossings > 0 ? Line{sum / crossings, slope} : otherwise;
}

} // namespace smscope
