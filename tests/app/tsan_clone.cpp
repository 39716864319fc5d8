// QProcess starts its children with clone(), in the parent's memory, which derails ThreadSanitizer. Under
// it, they are forked instead.
#ifdef __SANITIZE_THREAD__

#include <sys/syscall.h>
#include <unistd.h>

extern "C" int clone(int (*run)(void*), void* /*stack*/, int /*flags*/, void* argument, int* pidfd) {
    const pid_t child = fork();
    if (child == 0) {
        _exit(run(argument));
    }
    *pidfd = static_cast<int>(syscall(SYS_pidfd_open, child, 0));
    return child;
}

#endif
