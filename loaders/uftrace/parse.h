/* Words and numbers in the lines of a recording's text files. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Returns what follows @prefix in @string, or NULL if it does not start so. */
static inline char *after_prefix(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) ? NULL : (char *)string + strlen(prefix);
}

/* Reads "SECONDS[.FRACTION]" as nanoseconds. Returns its end, or NULL if it is not there. */
const char *scan_seconds(const char *at, const char *end, int64_t *nanoseconds);

/* Reads at most 16 hexadecimal digits. Returns their end, or NULL if there are none. */
char *scan_hex(const char *at, uint64_t *value);
