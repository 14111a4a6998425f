/* Errors are returned values that carry their message. NULL is success. */
#pragma once

#include <stdint.h>

#include "lib/macros.h"

struct error {
	char *message;	/* "FILE: what, where, what to do"; sanitised */
	int32_t column; /* for something the user typed: the byte at fault; else -1 */
};

struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* An error at byte @column of something the user typed. */
struct error *error_at(size_t column, const char *format, ...) PRINTF_LIKE(2, 3)
	__attribute__((returns_nonnull));

/* "@path: " and the text for errno. */
struct error *error_from_errno(const char *path) __attribute__((returns_nonnull));

/* Puts "@prefix: " before the message, and returns @error, which may be NULL. */
struct error *error_prefix(struct error *error, const char *prefix);

/* Returns @first and frees @second, unless @first is NULL: then it returns @second. */
struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *error);

/* Runs the hook, prints @message and exits with status 1. */
_Noreturn void fatal(const char *message);

/* Sets what fatal() calls first, such as putting the terminal back. */
void fatal_set_hook(void (*hook)(void));
void fatal_run_hook(void);
