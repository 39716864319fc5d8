// The operations of sm_75 to sm_121, by the names that nvdisasm gives them. Those of graphics, and absolute
// jumps, are left out, so a kernel with one is refused.

#include "gpu/cuda/twin/code/operations.h"

#include <array>

namespace smscope::twin {
namespace {

constexpr Field uniform_load_offset{37, 17};

struct OperationRange {
    unsigned first;
    unsigned last;
    Kind kind;
};

constexpr OperationRange operation_ranges[] = {
    {0x001, 0x00c, Kind::arithmetic}, // PMTRIG MOV P2R R2P CS2R VOTE SEL FSEL FMNMX FSET FSETP ISETP
    {0x00f, 0x017, Kind::arithmetic}, // VIMNMX3 IADD3 LEA LOP3 IABS VABSDIFF VABSDIFF4 PRMT IMNMX
    {0x019, 0x027, Kind::arithmetic}, // SHF SGXT BMSK PLOP3 FMUL FADD FSWZADD FFMA IMAD IDP
    {0x028, 0x02b, Kind::arithmetic}, // DMUL DADD DSETP DFMA
    {0x02d, 0x02f, Kind::other},      // PREEXIT ACQBULK ELECT
    {0x030, 0x036, Kind::arithmetic}, // HADD2 HFMA2 HMUL2 HSET2 HSETP2 IADD VIADD (on sm_75, HMMA)
    {0x037, 0x037, Kind::matrix},     // IMMA
    {0x038, 0x039, Kind::arithmetic}, // I2I I2IP
    {0x03a, 0x03b, Kind::load},       // MOVM LDSM
    {0x03c, 0x03d, Kind::matrix},     // HMMA BMMA
    {0x03e, 0x03e, Kind::arithmetic}, // F2FP
    {0x03f, 0x03f, Kind::load},       // DMMA
    {0x040, 0x040, Kind::arithmetic}, // HMNMX2
    {0x043, 0x043, Kind::arithmetic}, // F2IP
    {0x044, 0x044, Kind::store},      // STSM
    {0x045, 0x04b, Kind::arithmetic}, // I2FP VIADDMNMX VHMNMX VIMNMX FFMA2 FMUL2 FADD2
    {0x04c, 0x04c, Kind::other},      // UVIRTCOUNT
    {0x04d, 0x05e, Kind::uniform},    // UIABS to UI2FP
    {0x076, 0x076, Kind::arithmetic}, // FMNMX3
    {0x077, 0x077, Kind::other},      // ACQSHMINIT
    {0x07a, 0x07a, Kind::matrix},     // QMMA
    {0x07b, 0x07d, Kind::arithmetic}, // QFMA4 QMUL4 QADD4
    {0x07f, 0x07f, Kind::matrix},     // OMMA
    {0x082, 0x087, Kind::uniform},    // UMOV UP2UR UR2UP UIMNMX VOTEU USEL
    {0x08c, 0x08c, Kind::uniform},    // UISETP
    {0x090, 0x092, Kind::uniform},    // UIADD3 ULEA ULOP3
    {0x096, 0x097, Kind::uniform},    // UPRMT UIADD3
    {0x099, 0x09f, Kind::uniform},    // USHF USGXT UBMSK UPLOP3
    {0x0a4, 0x0a6, Kind::uniform},    // UIMAD
    {0x0b8, 0x0bf, Kind::uniform},    // ULDC UF2FP UCLEA UFLO UBREV UPOPC
    {0x0ca, 0x0cc, Kind::arithmetic}, // R2UR CS2UR CREDUX
    {0x100, 0x102, Kind::load},       // FLO BREV FCHK
    {0x104, 0x109, Kind::load},       // F2F F2I I2F FRND MUFU POPC
    {0x110, 0x113, Kind::load},       // F2F F2I I2F FRND, of 64 bits
    {0x118, 0x118, Kind::other},      // NOP
    {0x119, 0x119, Kind::load},       // S2R
    {0x11a, 0x11a, Kind::other},      // DEPBAR
    {0x11b, 0x11b, Kind::control},    // ENDCOLLECTIVE
    {0x11c, 0x11c, Kind::load},       // B2R
    {0x11d, 0x11d, Kind::store},      // BAR
    {0x13f, 0x140, Kind::store},      // CCTL
    {0x141, 0x149, Kind::control},    // BSYNC BREAK CALL BSSY YIELD BRA WARPSYNC BRX
    {0x14d, 0x14e, Kind::control},    // EXIT LEPC
    {0x150, 0x150, Kind::control},    // RET
    {0x155, 0x155, Kind::load},       // BMOV to a register
    {0x156, 0x157, Kind::store},      // BMOV from one
    {0x158, 0x158, Kind::control},    // BRXU
    {0x15c, 0x15d, Kind::control},    // BPT NANOSLEEP
    {0x160, 0x170, Kind::load},       // TEX TLD4 TLD TMML TXD TXQ
    {0x17e, 0x17e, Kind::load},       // LDG, of 256 bits
    {0x17f, 0x17f, Kind::store},      // STG, of 256 bits
    {0x180, 0x184, Kind::load},       // LD LDG LDC LDL LDS
    {0x185, 0x188, Kind::store},      // ST STG STL STS
    {0x189, 0x18d, Kind::load},       // SHFL ATOM ATOMS
    {0x18e, 0x190, Kind::store},      // RED CCTL CCTLL
    {0x192, 0x192, Kind::other},      // MEMBAR
    {0x193, 0x19a, Kind::load},       // SUATOM SULD
    {0x19b, 0x1a0, Kind::store},      // SUST SURED
    {0x1a1, 0x1a5, Kind::load},       // MATCH ATOM ATOMG LDGMC
    {0x1a6, 0x1a6, Kind::store},      // REDG
    {0x1a7, 0x1aa, Kind::load},       // SYNCS ATOMG QSPC
    {0x1ab, 0x1ac, Kind::other},      // ERRBAR LDCU
    {0x1ae, 0x1ae, Kind::store},      // LDGSTS
    {0x1af, 0x1af, Kind::other},      // LDGDEPBAR
    {0x1b0, 0x1b0, Kind::store},      // ARRIVES
    {0x1b1, 0x1b1, Kind::load},       // SYNCS
    {0x1b2, 0x1b2, Kind::other},      // SYNCS, of uniform registers
    {0x1b3, 0x1b3, Kind::load},       // SUQUERY
    {0x1b4, 0x1bc, Kind::other},      // UTMALDG to UBLKPF: the copy engine takes only uniform registers
    {0x1bd, 0x1be, Kind::store},      // STAS REDAS
    {0x1c2, 0x1c2, Kind::store},      // R2UR, before sm_90
    {0x1c3, 0x1c3, Kind::other},      // S2UR
    {0x1c4, 0x1c4, Kind::store},      // REDUX
    {0x1c5, 0x1cb, Kind::other},      // WARPGROUP FENCE UCGABAR USETMAXREG USETSHMSZ UGETNEXTWORKID UMEMSETS
    {0x1ce, 0x1ce, Kind::control},    // ULEPC
    {0x1e3, 0x1e3, Kind::other},      // UTCATOMSWS
    {0x1e6, 0x1ea, Kind::other},      // UTCSHIFT UTCCP UTCBAR UTCHMMA: on tensor memory
    {0x1ed, 0x1ed, Kind::store},      // STTM
    {0x1ee, 0x1ee, Kind::load},       // LDTM
    {0x1f0, 0x1f3, Kind::warpgroup},  // HGMMA IGMMA BGMMA QGMMA
};

constexpr auto operation_kinds = [] {
    std::array<Kind, 1 << field::operation.bits> kinds{};
    for (const OperationRange& range : operation_ranges) {
        for (unsigned operation = range.first; operation <= range.last; ++operation) {
            kinds[operation] = range.kind;
        }
    }
    return kinds;
}();

} // namespace

Kind kind_of(const Architecture& architecture, Instruction instruction) {
    const unsigned operation = operation_of(instruction);
    const Kind kind = operation_kinds[operation];
    const bool of_doubles = operation >= 0x028 && operation <= 0x02b;
    const bool of_halves = (operation >= 0x030 && operation <= 0x036) || kind == Kind::matrix;
    if ((of_doubles && architecture.queues_doubles) || (of_halves && architecture.queues_halves)) {
        return Kind::load;
    }
    return kind;
}

std::optional<ConstantRead> constant_read(Instruction instruction) {
    constexpr unsigned constant_third = 3;
    constexpr unsigned constant_second = 5;
    constexpr unsigned indexed_uniform_load = 0x0bb;

    const unsigned form = instruction.get(field::form);
    const unsigned operation = operation_of(instruction);
    const bool is_load = operation == op::load_constant || operation == op::load_uniform_constant;
    const bool is_uniform_load =
        operation == 0x0b8 || operation == 0x0b9 || operation == indexed_uniform_load;
    if (form != constant_second && form != constant_third && !is_load && !is_uniform_load) {
        return std::nullopt;
    }
    ConstantRead read{.bank = static_cast<unsigned>(instruction.get(field::constant_bank)),
                      .offset = static_cast<std::uint32_t>(instruction.get(field::constant_offset))};
    if (operation == op::load_uniform_constant) {
        read.offset = instruction.get(uniform_load_offset);
    }
    if (is_load) {
        read.indexed = instruction.get(field::source_a) != zero_register;
    } else {
        read.indexed = operation == indexed_uniform_load || instruction.get(field::uniform_operand) != 0;
    }
    return read;
}

void set_constant_read(Instruction& instruction, ConstantRead read) {
    const bool is_uniform_load = operation_of(instruction) == op::load_uniform_constant;
    instruction.set(field::constant_bank, read.bank);
    instruction.set(is_uniform_load ? uniform_load_offset : field::constant_offset, read.offset);
}

} // namespace smscope::twin
