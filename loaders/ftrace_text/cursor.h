/* Reads events from lines. These are the operations of `struct loader` with the same names. */
#pragma once

#include "loaders/loader.h"

struct stream_cursor *ftrace_cursor_open(struct trace *trace, uint32_t stream, size_t read_size);
void ftrace_cursor_close(struct stream_cursor *base);
void ftrace_read(struct stream_cursor *base, struct batch *batch);
void ftrace_save(const struct stream_cursor *base, struct text *out);
void ftrace_restore(struct stream_cursor *base, struct reader *saved);
bool ftrace_seek(struct stream_cursor *base, int64_t time);
