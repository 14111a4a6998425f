/*
 * libarchive, loaded when the first archive is opened. Linking it would add a millisecond to every
 * start, for the libraries that it needs in turn.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "lib/error.h"

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
	X(entry_filetype) X(entry_hardlink) X(entry_is_encrypted) X(entry_pathname) \
	X(entry_size) X(entry_symlink) X(error_string) X(filter_count) X(format) \
	X(read_data_block) X(read_free) X(read_new) X(read_next_header) X(read_open2) \
	X(read_set_seek_callback) X(read_support_filter_bzip2) X(read_support_filter_lz4) \
	X(read_support_filter_xz) X(read_support_format_7zip) X(read_support_format_raw) \
	X(read_support_format_tar) X(read_support_format_zip)
/* clang-format on */

/* Its functions, less their prefix `archive_`. */
struct libarchive {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name */
#define LIBARCHIVE_MEMBER(name) __typeof__(archive_##name) *name;
	LIBARCHIVE_FUNCTIONS(LIBARCHIVE_MEMBER)
};

/* Fills @library, whose functions stay valid for good. */
struct error *libarchive_load(struct libarchive *library);
