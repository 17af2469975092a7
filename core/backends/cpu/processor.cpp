#include "processor.h"

#include <cstring>

extern "C" __attribute__((visibility("hidden"))) void ga_start_fiber();

#define GA_FUNCTION(name) \
  ".p2align 4\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name ":\n"

#if defined(__x86_64__)

// It leaves by a jump: the resumed fiber is usually one shuffle behind, so the processor's stack
// of return addresses would predict `ret` wrongly every time.
asm(".pushsection .text\n" GA_FUNCTION("ga_switch_stack") R"(
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; push %rdx
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rcx
  jmp *%rcx
)" GA_FUNCTION("ga_start_fiber") R"(
  .cfi_startproc
  .cfi_undefined %rip
  mov %r15, %rdi
  call *%r14
  ud2
  .cfi_endproc
  .popsection
)");

namespace {
constexpr int frame_words = 8, argument_word = 1, entry_word = 2, resume_word = 7;
}

#elif defined(__aarch64__)

asm(".pushsection .text\n" GA_FUNCTION("ga_switch_stack") R"(
  sub sp, sp, #176
  stp x19, x20, [sp, #0]
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  str x2, [sp, #160]
  mov x3, sp
  str x3, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #0]
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldr x0, [sp, #160]
  add sp, sp, #176
  ret
)" GA_FUNCTION("ga_start_fiber") R"(
  .cfi_startproc
  .cfi_undefined x30
  mov x0, x19
  blr x20
  brk #0
  .cfi_endproc
  .popsection
)");

namespace {
constexpr int frame_words = 22, argument_word = 0, entry_word = 1, resume_word = 11;
}

#endif

void* ga::cpu::prepare_stack(char* top, void (*entry)(void*), void* argument) {
  void** frame = reinterpret_cast<void**>(top) - frame_words;
  std::memset(frame, 0, frame_words * sizeof *frame);
  frame[argument_word] = argument;
  frame[entry_word] = reinterpret_cast<void*>(entry);
  frame[resume_word] = reinterpret_cast<void*>(ga_start_fiber);
  return frame;
}
