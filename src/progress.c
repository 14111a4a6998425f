#include "src/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/i18n.h"
#include "lib/memory.h"

#define BAR_COLUMNS 30
#define LINE_COLUMNS 64

static bool is_drawn;

void progress_draw(uint32_t percent, const char *caption)
{
	char bar[BAR_COLUMNS + 1] = { 0 };

	if (!isatty(STDERR_FILENO))
		return;
	memset(bar, ' ', BAR_COLUMNS);
	memset(bar, '=', percent * BAR_COLUMNS / 100);
	fprintf(stderr, "\r[%s] %s", bar, caption);
	is_drawn = true;
}

bool progress_watch_copy(const struct copy_status *status)
{
	static int64_t last;
	const int64_t now = monotonic_now();

	/* Until it sends something, the writer of a pipe may be asking for a password. */
	if (!last || (status->stage == COPY_READING && !status->bytes))
		last = now;
	if (now - last < PROGRESS_MILLISECONDS * INT64_C(1000000) || !isatty(STDERR_FILENO))
		return true;

	char *caption = copy_caption(status);

	progress_erase();
	if (status->stage == COPY_UNPACKING)
		progress_draw(status->percent, caption);
	else
		fprintf(stderr, "\r%s", caption);
	is_drawn = true;
	last = now;
	free(caption);
	return true;
}

void progress_erase(void)
{
	if (is_drawn)
		fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
	is_drawn = false;
}

void progress_run(struct job *job)
{
	if (!isatty(STDERR_FILENO)) {
		job->run(job);
		return;
	}
	job_start(job);
	while (job_wait(job, PROGRESS_MILLISECONDS * INT64_C(1000000)), !job_is_done(job)) {
		const uint32_t percent = job->percent;
		char caption[BAR_COLUMNS * 2];

		snprintf(caption, sizeof(caption), _("computing %" PRIu32 "%%"), percent);
		progress_draw(percent, caption);
	}
	job_finish(job);
	progress_erase();
}
