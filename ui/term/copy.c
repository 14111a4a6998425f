#include "ui/term/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/text.h"

#define MOST_SEQUENCE_BYTES 70000 /* terminals drop longer sequences */

static void send_sequence(const char *text, size_t length)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	fputs("\033]52;c;", stdout);
	for (size_t at = 0; at < length; at += 3) {
		uint32_t group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < length ? (uint8_t)text[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			putchar(at + i <= length ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
	putchar('\a');
	fflush(stdout);
}

/* Runs a program with @text as its input, away from the terminal. Returns whether it succeeded. */
static bool feed_program(char *const arguments[], const char *text, size_t length)
{
	const int input = memfd_create("copied", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t child;

	if (input < 0)
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	if (pwrite(input, text, length, 0) == (ssize_t)length &&
	    !posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ)) {
		while (waitpid(child, &status, 0) < 0 && errno == EINTR)
			continue;
	}
	posix_spawn_file_actions_destroy(&actions);
	close(input);
	return !status;
}

static bool is_set(const char *value)
{
	return value && *value;
}

/* The Linux console, GNU screen, and VTE, on which GNOME's and Xfce's terminals are built. */
static bool ignores_sequence(void)
{
	const char *type = getenv("TERM");

	return is_set(getenv("STY")) || is_set(getenv("VTE_VERSION")) ||
	       (type && !strcmp(type, "linux"));
}

struct error *terminal_copy(const char *text, size_t length)
{
	static char *const tmux[] = { "tmux", "load-buffer", "-w", "-", NULL };
	static char *const wayland[] = { "wl-copy", NULL };
	static char *const x11[] = { "xclip", "-selection", "clipboard", NULL };

	if (length <= MOST_SEQUENCE_BYTES)
		send_sequence(text, length);
	if (is_set(getenv("TMUX")))
		return feed_program(tmux, text, length)
			       ? NULL
			       : error_new("%s", _("'tmux load-buffer -w' failed; to copy, tmux "
						   "needs 'set-clipboard on'"));
	if (!ignores_sequence())
		return length <= MOST_SEQUENCE_BYTES
			       ? NULL
			       : error_new(_("not copied: a terminal takes at most %d bytes"),
					   MOST_SEQUENCE_BYTES);
	if (feed_program(is_set(getenv("WAYLAND_DISPLAY")) ? wayland : x11, text, length))
		return NULL;
	return error_new("%s",
			 _("not copied: this terminal needs wl-copy or xclip, and a display"));
}
