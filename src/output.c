#include "src/output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/restart.h"
#include "lib/sanitize.h"

static _Noreturn void fail_to_write(void)
{
	if (errno == EPIPE)
		_exit(0);
	fatal(error_from_errno(_("cannot write the output"))->message);
}

void output_write(struct text *text)
{
	static int on_terminal = -1;
	static uint64_t printed;
	uint64_t printed_by_first_run;

	if (!text->length)
		return;
	if (on_terminal < 0)
		on_terminal = isatty(STDOUT_FILENO);
	/* A file gets a trace's Latin-1 as it is, but some terminals obey such bytes. */
	if (on_terminal)
		sanitize_tail(text, 0, SANITIZE_UTF8);
	restart_is_second_run(&printed_by_first_run);
	restart_begin_step();
	for (size_t done = printed_by_first_run - MIN(printed_by_first_run, printed);
	     done < text->length;) {
		const ssize_t wrote = write(STDOUT_FILENO, text->data + done, text->length - done);

		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			fail_to_write();
	}
	printed += text->length;
	restart_end_step(printed);
	text->length = 0;
}

void output_flush(void)
{
	if (fflush(stdout) || ferror(stdout))
		fail_to_write();
}

void output_error(struct error *error)
{
	fprintf(stderr, "tracenav: %s\n", error->message);
	error_free(error);
}

void output_note(char *note)
{
	if (note)
		fprintf(stderr, "tracenav: %s\n", note);
	free(note);
}
