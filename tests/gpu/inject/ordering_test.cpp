#include "gpu/cuda/inject/collect/backlog.h"
#include "gpu/cuda/inject/graphs/kernel_order.h"

#include <gmock/gmock.h>

#include <random>

namespace smscope::inject {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Backlogs : public testing::Test {
protected:
    /// It follows all before it, unless told otherwise.
    void add(Batch batch, std::optional<std::int64_t> follows = {}) {
        batch.number = added++;
        batch.follows = follows.value_or(batch.number);
        backlog.add(std::move(batch));
    }

    /// The GPU has reached those up to `last`.
    std::vector<std::int64_t> ended_once_reached(std::int64_t last) {
        std::vector<std::int64_t> numbers;
        const auto has_reached = [&](const Batch& batch) {
            ++questions;
            return batch.number <= last;
        };
        for (const Batch& batch : backlog.take_ended(has_reached)) {
            numbers.push_back(batch.number);
        }
        return numbers;
    }

    Backlog backlog;
    std::int64_t added = 0;
    int questions = 0;
};

TEST_F(Backlogs, ALaunchHasEndedOnceALaterOneOfItsStreamHasStarted) {
    for (int launch = 0; launch < 1'000; ++launch) {
        add({.stream = 1, .starts_in_order = true});
    }
    add({.stream = 2, .starts_in_order = true});
    EXPECT_THAT(ended_once_reached(3), ElementsAre(0, 1, 2));
    EXPECT_LE(questions, 12);
    EXPECT_EQ(ended_once_reached(1'000).size(), 996U);
    EXPECT_TRUE(backlog.has_unmarked());
    EXPECT_EQ(backlog.take_below(added).size(), 2U);
    EXPECT_TRUE(backlog.empty());
}

TEST_F(Backlogs, TheStartOfADependentLaunchProvesNothingButAMarkerDoes) {
    add({.starts_in_order = true});
    add({.starts_in_order = false});
    EXPECT_THAT(ended_once_reached(1), IsEmpty());
    add({.end_marker = reinterpret_cast<CUevent>(this)});
    EXPECT_THAT(ended_once_reached(2), ElementsAre(0, 1, 2));
}

TEST_F(Backlogs, CallsThatOverlappedOnTwoThreadsProveNothingOfEachOther) {
    add({.starts_in_order = true});
    add({.starts_in_order = true}, 1);
    add({.starts_in_order = true}, 1);
    EXPECT_THAT(ended_once_reached(2), ElementsAre(0));
}

GraphVertex kernel_after(std::vector<size_t> predecessors) {
    return {.is_kernel = true, .predecessors = std::move(predecessors)};
}

TEST(KernelOrder, UsesAJoinedBranchAgain) {
    const std::vector<GraphVertex> diamonds{kernel_after({}),         kernel_after({0}), kernel_after({0}),
                                            {.predecessors = {1, 2}}, kernel_after({3}), kernel_after({3}),
                                            kernel_after({4, 5})};
    const std::vector<OrderedKernel> kernels = order_kernels(diamonds);
    std::vector<int> branches;
    for (const OrderedKernel& kernel : kernels) {
        branches.push_back(kernel.branch);
    }
    EXPECT_THAT(branches, ElementsAre(0, 0, 1, 0, 1, 0));
}

TEST(KernelOrder, NamesAsNeighboursOnlyWhatAKernelDirectlyFollowsOrPrecedes) {
    constexpr Neighbour edge{.is_graph_edge = true};
    constexpr Neighbour nothing;
    const auto neighbours_in = [](const std::vector<GraphVertex>& vertices) {
        std::vector<std::pair<Neighbour, Neighbour>> pairs;
        for (const OrderedKernel& kernel : order_kernels(vertices)) {
            pairs.emplace_back(kernel.previous, kernel.next);
        }
        return pairs;
    };
    using testing::Pair;
    const GraphVertex empty{.predecessors = {0}, .takes_no_time = true};
    EXPECT_THAT(neighbours_in({kernel_after({}), empty, kernel_after({1})}),
                ElementsAre(Pair(edge, Neighbour{1}), Pair(Neighbour{0}, edge)));

    const auto apart = ElementsAre(Pair(edge, nothing), Pair(nothing, edge));
    const GraphVertex copy{.predecessors = {0}};
    EXPECT_THAT(neighbours_in({kernel_after({}), copy, kernel_after({1})}), apart);
    const GraphVertex dependent{.is_kernel = true, .predecessors = {0}, .may_start_early = true};
    EXPECT_THAT(neighbours_in({kernel_after({}), dependent}), apart);

    EXPECT_THAT(neighbours_in({kernel_after({}), kernel_after({}), kernel_after({0, 1})}),
                ElementsAre(Pair(edge, nothing), Pair(edge, nothing), Pair(nothing, edge)));
    EXPECT_THAT(
        neighbours_in({kernel_after({}), kernel_after({0}), kernel_after({0})}),
        ElementsAre(Pair(edge, Neighbour{1}), Pair(Neighbour{0}, nothing), Pair(Neighbour{0}, nothing)));
}

TEST(KernelOrder, NeverPutsKernelsThatCouldRunSideBySideOnOneBranch) {
    std::mt19937 random(1);
    for (int graph = 0; graph < 200; ++graph) {
        std::vector<GraphVertex> vertices(20, kernel_after({}));
        std::vector<std::uint32_t> ancestors(vertices.size());
        for (size_t later = 0; later < vertices.size(); ++later) {
            for (size_t earlier = 0; earlier < later; ++earlier) {
                if (random() % 6 == 0) {
                    vertices[later].predecessors.push_back(earlier);
                    ancestors[later] |= ancestors[earlier] | 1U << earlier;
                }
            }
        }
        std::map<int, size_t> last_on_branch;
        for (const OrderedKernel& kernel : order_kernels(vertices)) {
            if (const auto last = last_on_branch.find(kernel.branch); last != last_on_branch.end()) {
                ASSERT_NE(ancestors[kernel.vertex] & 1U << last->second, 0U);
            }
            last_on_branch[kernel.branch] = kernel.vertex;
        }
    }
}

} // namespace
} // namespace smscope::inject
