// Checks twins against what nvdisasm makes of them, so that the rewriter's encodings are not their own judge.

#include "gpu/cuda/twin/code/operations.h"
#include "tests/gpu/twin/rewriter/fixture.h"

#include <unistd.h>

#include <cstdio>
#include <regex>
#include <set>

namespace smscope::twin::test {
namespace {

class TwinDisassembly : public ForEachArchitecture {
protected:
    void SetUp() override {
        ForEachArchitecture::SetUp();
        if (!IsSkipped() && std::string_view(SMSCOPE_NVDISASM).empty()) {
            GTEST_SKIP() << "nvdisasm was not found.";
        }
    }
};
INSTANTIATE_TEST_SUITE_P(, TwinDisassembly, ForEachArchitecture::architectures(), ForEachArchitecture::name);

/// The instructions that it prints, without their addresses. Anything that it complains of fails the test.
std::vector<std::string> disassemble(ByteView bytes, const std::string& flags) {
    const std::string path = testing::TempDir() + "twin" + std::to_string(getpid());
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    FILE* pipe = popen(("'" SMSCOPE_NVDISASM "' " + flags + " '" + path + "' 2>&1").c_str(), "r");
    std::vector<std::string> instructions;
    for (std::array<char, 512> buffer{}; std::fgets(buffer.data(), buffer.size(), pipe) != nullptr;) {
        const std::string line = buffer.data();
        EXPECT_FALSE(line.starts_with("nvdisasm") || line.find("INVALID") != std::string::npos) << line;
        if (const std::size_t address_end = line.find("*/"); address_end != std::string::npos) {
            const std::size_t begin = line.find_first_not_of(' ', address_end + 2);
            instructions.push_back(line.substr(begin, line.find_last_not_of(" ;\n") + 1 - begin));
        }
    }
    EXPECT_EQ(pclose(pipe), 0);
    std::filesystem::remove(path);
    return instructions;
}

struct Listing {
    std::string kernel;
    Twin twin;
    Code original;
    Code code;
    Position origin = 0; ///< Of its first instruction, among those that were disassembled together.
    std::vector<std::string> lines;

    /// Whether the rewriter wrote an instruction, rather than kept or moved it.
    [[nodiscard]] bool is_added(Position at) const {
        return operation_of(code[at]) != op::nop &&
               std::ranges::count(original, code[at].low, &Instruction::low) == 0;
    }
};

/// Takes for the original's own each read of the log of phases, as it stands in a twin that has moved no
/// instruction. Nothing but the place that is read may differ.
void redirect_phases(Listing& listing, const Code& unmoved) {
    const Position shift = shift_of(listing.original, unmoved);
    for (Position at = 0; at < listing.original.size(); ++at) {
        if (const auto read = constant_read(listing.original[at]);
            read && read->bank == user_constants_bank) {
            set_constant_read(listing.original[at], constant_read(unmoved.at(at + shift)).value());
        }
    }
}

/// nvdisasm is slow to start, so it gets the code of all the twins at once.
std::vector<Listing> list_twins(const std::string& architecture) {
    const TestCubin cubin("varied", architecture);
    std::vector<Listing> listings;
    Bytes all;
    for (const std::string_view kernel : cubin.cubin().kernels()) {
        if (expected_refusal(kernel)) {
            continue;
        }
        Options options = finding_variables(Depth::loops);
        if (kernel.starts_with("add")) {
            options.depth = Depth::blocks;
            options.ranks.grid = 1 + listings.size() % 3;
        }
        Listing listing{.kernel = std::string(kernel),
                        .twin = cubin.twin(kernel, options),
                        .original = code_of(cubin.bytes(), kernel)};
        listing.code = code_of(listing.twin.image, kernel);
        if (listing.twin.has_phases) {
            redirect_phases(listing, code_of(cubin.twin(kernel, finding_variables()).image, kernel));
        }
        listing.origin = all.size() / instruction_bytes;
        append_all(all, listing.code);
        listings.push_back(std::move(listing));
    }
    const std::vector<std::string> lines = disassemble(all, "--no-dataflow --binary SM" + architecture);
    if (lines.size() != all.size() / instruction_bytes) {
        throw std::runtime_error("Not every instruction was disassembled.");
    }
    for (Listing& listing : listings) {
        listing.lines.assign(lines.begin() + listing.origin,
                             lines.begin() + listing.origin + std::ssize(listing.code));
    }
    return listings;
}

/// The registers that a line names, each taken for the first of `width`.
std::set<unsigned> registers_in(const std::string& line, unsigned width) {
    std::set<unsigned> registers;
    for (std::size_t at = line.find('R', 1); at != std::string::npos; at = line.find('R', at + 1)) {
        if (std::isupper(line[at - 1]) == 0 && std::isdigit(line[at + 1]) != 0) {
            const unsigned first = std::stoi(line.substr(at + 1));
            for (unsigned i = 0; i < width && (i == 0 || first % 2 == 0) && (i < 2 || first % 4 == 0); ++i) {
                registers.insert(first + i);
            }
        }
    }
    return registers;
}

void expect_plain_stubs(const Listing& listing) {
    // No uniform register, and no predicate written but the entry's.
    static const std::regex allowed(
        R"((@!?P\d )?(BRA(\.U(\.ANY)?)? 0x\w+|EXIT|CS2R R\d+, SR_GLOBALTIMERLO|S2R R\d+, SR_(VIRTUALSMID|(CTA|T)ID\.[XYZ])|)"
        R"(LOP3.LUT P0, RZ(, R\w+){3}, 0xfe, !PT|(LDC|IMAD|IADD3|V?IMNMX|SHF|[SL][TD][GL])(\.[.\w]+)? )"
        R"((R\w+|PT|0x\w+|c\[0x0\]\[\w+\]|\[R\d+(\+-?0x\w+)?\]|, )+))");
    for (Position at = 0; at < listing.code.size(); ++at) {
        if (listing.is_added(at)) {
            EXPECT_TRUE(std::regex_match(listing.lines[at], allowed)) << listing.lines[at];
            for (const unsigned used : registers_in(listing.lines[at], 1)) {
                EXPECT_LT(used + 2, listing.twin.registers) << listing.lines[at];
            }
        }
    }
}

void expect_same_reading(const Listing& listing, const Architecture& architecture) {
    for (Position at = 0; at < listing.code.size(); ++at) {
        const std::string& line = listing.lines[at];
        if (line.find("BRA") != std::string::npos) {
            const std::int64_t target = branch_target(architecture, listing.code[at], at);
            EXPECT_EQ(std::stoll(line.substr(line.rfind("0x")), nullptr, 16),
                      (listing.origin + target) * instruction_bytes)
                << line;
            EXPECT_LT(target, std::ssize(listing.code)) << line;
        }
        if (const std::size_t bank = line.find("c[0x"); bank != std::string::npos) {
            const std::optional<ConstantRead> read = constant_read(listing.code[at]);
            ASSERT_TRUE(read.has_value()) << line;
            const std::string place = line.substr(bank, line.find(']', line.find("][", bank) + 1) + 1 - bank);
            EXPECT_TRUE(place.starts_with("c[" + hex(read->bank) + "]")) << line;
            EXPECT_TRUE(read->indexed || place.ends_with("[" + hex(read->offset) + "]") ||
                        (read->offset == 0 && place.ends_with("RZ]")))
                << line;
        }
    }
}

/// The kernel's instructions all stay in place, but for each EXIT and each that has moved into a stub.
void expect_kernel_kept(const Listing& listing) {
    const Position shift = shift_of(listing.original, listing.code);
    const auto unscheduled = [](Instruction one) { return one.set(field::schedule, 0); };
    for (Position at = 0; at < listing.original.size(); ++at) {
        const Instruction before = listing.original[at];
        const bool is_last =
            at + 1 == listing.original.size() || operation_of(listing.original[at + 1]) == op::nop;
        if (is_last && operation_of(before) == op::branch &&
            operation_of(listing.original[at - 1]) == op::exit) {
            return; // The compiler's padding, which the twin drops.
        }
        const Instruction after = listing.code.at(at + shift);
        if (operation_of(before) == op::exit) {
            EXPECT_NE(operation_of(after), op::exit);
        } else if (unscheduled(after) != unscheduled(before)) {
            EXPECT_TRUE(listing.lines[at + shift].starts_with("BRA 0x")) << listing.lines[at + shift];
            EXPECT_GT(std::ranges::count(listing.code, unscheduled(before), unscheduled), 0);
        }
    }
}

/// Whatever is queued, and names a register that the exit stub writes, must hold a scoreboard that it waits
/// for.
void expect_safe_borrowing(const Listing& listing) {
    const Position shift = shift_of(listing.original, listing.code);
    const auto end_store =
        std::find_if(listing.lines.begin(), listing.lines.end(), [&](const std::string& line) {
            return line.starts_with("STG.E.64") && line.find("+0x8], R") != std::string::npos &&
                   *(&line + 1) == "EXIT" && listing.is_added(&line - listing.lines.data());
        });
    ASSERT_NE(end_store, listing.lines.end());
    const std::set<unsigned> borrowed = registers_in(*end_store, 2);
    unsigned waited = 0;
    for (auto line = end_store; !line->starts_with("NOP") && !line->starts_with("BRA") && *line != "EXIT";
         --line) {
        waited |= listing.code[line - listing.lines.begin()].get(field::wait);
    }

    static const std::regex queued(
        R"((@!?P\d )?(LD[GSLC.]|LD |ST|ATOM|RED|SHFL|MUFU|S2R|.GMMA|USETMAXREG).*)");
    for (Position at = shift; at < listing.code.size(); ++at) {
        const std::string& line = listing.lines[at];
        if (listing.is_added(at) || !std::regex_match(line, queued)) {
            continue;
        }
        if (line.starts_with("USETMAXREG")) {
            EXPECT_LT(*borrowed.rbegin(), 22);
        }
        const bool is_group = line.find("GMMA") != std::string::npos;
        const unsigned width = is_group || line.find(".128") != std::string::npos ? 4 : 2;
        if (std::ranges::any_of(registers_in(line, width),
                                [&](unsigned one) { return borrowed.contains(one); })) {
            const unsigned held = 1U << listing.code[at].get(field::read_scoreboard) |
                                  1U << listing.code[at].get(field::write_scoreboard);
            EXPECT_TRUE((held & waited) != 0 && !is_group) << line;
        }
    }
}

TEST_P(TwinDisassembly, StubsAreWhatTheyAreMeantToBeAndDisturbNothing) {
    const Architecture& architecture = find_architecture(std::stoi(GetParam()));
    for (const Listing& listing : list_twins(GetParam())) {
        SCOPED_TRACE(listing.kernel);
        expect_plain_stubs(listing);
        expect_same_reading(listing, architecture);
        expect_kernel_kept(listing);
        expect_safe_borrowing(listing);
    }
}

TEST_P(TwinDisassembly, ReadsAsACubinWithItsCallsAndTables) {
    const auto lines_of = [](const char* name, const char* kernel) {
        return disassemble(TestCubin(name, GetParam()).twin(kernel, finding_variables(Depth::loops)).image,
                           "--print-code");
    };
    using testing::Contains;
    using testing::ContainsRegex;
    EXPECT_THAT(lines_of("varied", "jump_table_crowded"), Contains(ContainsRegex("^BRX .*BRANCH_TARGETS")));
    const std::vector<std::string> linked = lines_of("linked", "call_functions");
    EXPECT_THAT(linked, Contains(ContainsRegex("^CALL.ABS.*count_and_scale")));
    EXPECT_THAT(linked, Contains(ContainsRegex("^CALL.ABS.*vprintf")));
}

} // namespace
} // namespace smscope::twin::test
