/* The kernel's calls and events, which `uftrace record -k` keeps as ftrace pages. */
#pragma once

#include "loaders/uftrace/recording.h"

/* Reads kernel_header. Returns NULL if there is no kernel data, or none that can be decoded. */
struct uftrace_kernel *uftrace_kernel_open(struct recording *recording);

/* @data may be NULL. */
void uftrace_kernel_close(struct uftrace_kernel *data);

/* For TYPE_KERNEL_EVENT: what follows the name, and the fields. */
void uftrace_kernel_text(struct uftrace_kernel *data, const struct event *event, struct text *out);
void uftrace_kernel_fields(struct uftrace_kernel *data, const struct event *event,
			   struct field_sink *sink);

/* The loader's module() for an event of TYPE_KERNEL_CALL. */
bool uftrace_kernel_module(struct uftrace_kernel *data, const struct event *event,
			   struct text *name);
