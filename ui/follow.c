#include "ui/follow.h"

#include "lib/clock.h"
#include "ui/actions.h"
#include "ui/model/navigate.h"
#include "ui/reload.h"

/* Each key would have the successor set up again, and rows should not move under a held one. */
#define REST_NANOSECONDS (300 * 1000 * 1000)
/* New rows do not wait longer for the count of a filter's matches. */
#define COUNT_NANOSECONDS NANOSECONDS_PER_SECOND

static void drop_successor(struct browser_follower *follow)
{
	if (follow->successor)
		follow->next = browser_give_up(follow->successor);
	follow->successor = NULL;
}

void follow_pass_input(struct browser_follower *follow, struct browser *browser,
		       const struct terminal_input *input)
{
	const struct ui_context *ui = &browser->ui;
	const uint64_t at = cursor_ordinal(ui->cursor),
		       filter = selection_version(ui->selection, false);
	const bool goes_to_end = input->kind == INPUT_KEY && input_action(input) == ACTION_LAST &&
				 !ui->workspace->prompt.kind &&
				 workspace_pane(ui->workspace)->operations->lists_events;
	const bool was_moving = cursor_pending(ui->cursor);

	drop_successor(follow);
	browser_input(browser, input);
	if (!follow->follower)
		return;
	follow->last_input = monotonic_now();
	/* A new filter moves the cursor too, but the user has not asked for another place. */
	if (goes_to_end)
		follow->is_pinned = true;
	else if (filter == selection_version(ui->selection, false) &&
		 (at != cursor_ordinal(ui->cursor) || navigate_is_pending(ui->cursor) ||
		  (!was_moving && cursor_pending(ui->cursor))))
		follow->is_pinned = cursor_ordinal(ui->cursor) + 1 == ui->doc->progress.events &&
				    at != cursor_ordinal(ui->cursor);
	if (browser->wants_reload && !follower_has_ended(follow->follower)) {
		browser->wants_reload = false;
		follower_nudge(NULL);
	}
}

static void await_edition(struct job *job)
{
	struct browser_follower *follow = CONTAINER_OF(job, struct browser_follower, job);
	const struct index_options options = { .earlier = follow->earlier,
					       .notify = terminal_wake };

	follow->error = follower_next(follow->follower, &options, FOLLOW_FOREVER, &follow->next);
}

/* Whether all that is on the screen can be shown again. */
static bool can_be_succeeded(const struct browser *browser)
{
	const struct workspace *workspace = &browser->workspace;
	const struct pane *pane = workspace_pane(workspace);

	return !workspace->prompt.kind &&
	       (!workspace->overlays.count ||
		(workspace->overlays.count == 1 && pane->command && pane->operations->carry_over));
}

bool follow_is_impatient(const struct browser_follower *follow)
{
	return !job_is_pending(&follow->job) && follow->next.set &&
	       monotonic_now() < follow->last_input + 2 * REST_NANOSECONDS;
}

static enum follow_state state_of(const struct browser_follower *follow,
				  const struct browser *browser)
{
	if (!job_is_pending(&follow->job) && !follow->next.set && !follow->successor &&
	    follower_has_ended(follow->follower))
		return FOLLOW_OFF;
	return !can_be_succeeded(browser) ? FOLLOW_PAUSED
	       : follow->is_pinned	  ? FOLLOW_AT_END
					  : FOLLOW_BEHIND;
}

struct browser *follow_update(struct browser_follower *follow, struct browser *browser)
{
	struct ui_context *ui = &browser->ui;

	if (!follow->follower)
		return NULL;
	if (job_is_done(&follow->job)) {
		job_finish(&follow->job);
		workspace_complain(ui->workspace, follow->error);
		follow->error = NULL;
	}

	const bool is_idle = !job_is_pending(&follow->job) && !follow->successor;

	if (is_idle && !follow->next.set && ui->doc->progress.complete &&
	    !follower_has_ended(follow->follower)) {
		follow->earlier = ui->doc->index;
		follow->job = (struct job){ await_edition, .notify = terminal_wake };
		job_start(&follow->job);
	} else if (is_idle && follow->next.set && can_be_succeeded(browser) &&
		   !jobs_busy(ui->jobs) && !cursor_pending(ui->cursor) &&
		   !navigate_is_pending(ui->cursor) &&
		   monotonic_now() >= follow->last_input + REST_NANOSECONDS) {
		follow->successor = browser_succeed(browser, follow->next, follow->is_pinned);
		follow->next = (struct edition){ 0 };
		follow->successor_since = monotonic_now();
	}
	ui->doc->follow_state = state_of(follow, browser);
	return follow->successor;
}

bool follow_successor_is_busy(const struct browser_follower *follow)
{
	return monotonic_now() < follow->successor_since + COUNT_NANOSECONDS
		       ? browser_is_busy(follow->successor)
		       : browser_is_computing(follow->successor);
}

struct browser *follow_take_over(struct browser_follower *follow, struct browser *browser)
{
	struct browser *successor = follow->successor;
	char *const its_message = successor->workspace.message;

	/* What it has to say of the selection was said before. */
	successor->workspace.message = browser->workspace.message;
	successor->workspace.message_style = browser->workspace.message_style;
	browser->workspace.message = its_message;
	browser_free(browser);
	follow->successor = NULL;
	follower_note_use(follow->follower);
	follow_update(follow, successor);
	return successor;
}

void follow_end(struct browser_follower *follow)
{
	if (!follow->follower)
		return;
	follower_stop(follow->follower);
	job_finish(&follow->job);
	drop_successor(follow);
	edition_close(&follow->next);
	error_free(follow->error);
}
