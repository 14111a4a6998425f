#include "lib/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/memory.h"
#include "lib/sanitize.h"

static void (*_Atomic fatal_hook)(void);

static struct error *error_build(int32_t column, const char *format, va_list arguments)
{
	struct error *error = xmalloc(sizeof(*error));

	error->message = sanitize_vformat(format, arguments);
	error->column = column;
	return error;
}

struct error *error_new(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct error *error = error_build(-1, format, arguments);
	va_end(arguments);
	return error;
}

struct error *error_at(size_t column, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct error *error = error_build((int32_t)column, format, arguments);
	va_end(arguments);
	return error;
}

struct error *error_from_errno(const char *path)
{
	return error_new("%s: %s", path, strerror(errno));
}

struct error *error_prefix(struct error *error, const char *prefix)
{
	if (!error)
		return NULL;

	struct error *longer = error_new("%s: %s", prefix, error->message);

	longer->column = error->column;
	error_free(error);
	return longer;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_free(second);
	return first;
}

void error_free(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

void fatal_run_hook(void)
{
	void (*hook)(void) = fatal_hook;

	if (hook)
		hook();
}

void fatal(const char *message)
{
	fatal_run_hook();
	fprintf(stderr, "tracenav: %s\n", message);
	_exit(1);
}

void fatal_set_hook(void (*hook)(void))
{
	fatal_hook = hook;
}
