#pragma once

// A signal that ends the program runs no destructors, and would leave an AtomicFile's half-written file
// behind. So those files are listed where a signal handler can find them.
namespace smscope {

/// `path` must stay valid until it is unlisted.
void list_unfinished_file(const char* path);
void unlist_unfinished_file(const char* path);

/// For a signal handler: removes the listed files, and lets the signal end the program as it would have.
void end_by_signal(int signal);

/// Gives `handler` the requests to end: SIGINT, SIGTERM and, unless the program runs under nohup, SIGHUP.
/// A write past the limit on file size then fails like any other, and no longer kills the program.
void handle_requests_to_end(void (*handler)(int signal) = end_by_signal);

} // namespace smscope
