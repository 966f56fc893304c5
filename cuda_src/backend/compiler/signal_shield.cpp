#include "backend/compiler/signal_shield.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <span>
#include <string_view>

namespace gpuarr::compiler {
namespace {

thread_local bool is_shielded = false;

sighandler_t signal_stand_in(int number, sighandler_t handler) {
  return is_shielded ? SIG_DFL : std::signal(number, handler);
}

// Zero if there is none. The dynamic linker has already made the addresses among these absolute.
Elf64_Xword dynamic_entry(const link_map& library, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

std::span<const Elf64_Rela> imported_calls(const link_map& library) {
  return {reinterpret_cast<const Elf64_Rela*>(dynamic_entry(library, DT_JMPREL)),
          dynamic_entry(library, DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

void redirect(Elf64_Addr slot) {
  // The slot is read-only in a library that was linked with `-z now`.
  const Elf64_Addr page = slot - slot % getpagesize();
  if (mprotect(reinterpret_cast<void*>(page), getpagesize(), PROT_READ | PROT_WRITE) == 0) {
    *reinterpret_cast<decltype(&signal_stand_in)*>(slot) = signal_stand_in;
  }
}

}  // namespace

void SignalShield::install(const link_map& library) {
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic_entry(library, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(library, DT_STRTAB));
  for (const Elf64_Rela& call : imported_calls(library)) {
    const std::string_view name = names + symbols[ELF64_R_SYM(call.r_info)].st_name;
    if (name == "signal") redirect(library.l_addr + call.r_offset);
  }
}

SignalShield::SignalShield() { is_shielded = true; }

SignalShield::~SignalShield() { is_shielded = false; }

}  // namespace gpuarr::compiler
