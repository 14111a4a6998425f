#include "src/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/i18n.h"

#define BAR_COLUMNS 30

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

void progress_erase(void)
{
	if (is_drawn)
		fprintf(stderr, "\r%*s\r", BAR_COLUMNS * 2, "");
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
