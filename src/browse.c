#include <unistd.h>

#include "src/commands.h"
#include "src/output.h"
#include "src/session.h"
#include "ui/ui.h"

enum exit_status browse_sessions(struct session *session, struct session *compared)
{
	const char *const *values = session->options->values;
	const struct ui_request request = {
		.set = session_hand_over(session),
		.compared = compared ? session_hand_over(compared) : NULL,
		.follower = session->follower,
		.at = values[OPTION_AT] ? &session->at : NULL,
		.options = session->options,
	};
	struct error *error = ui_run(&request);

	follower_free(session->follower);
	if (!error)
		return EXIT_DONE;
	output_error(error);
	return EXIT_FAILED;
}

/* Without a terminal it is `dump`, from where the browser would have opened. */
enum exit_status browse_run(const struct options *options)
{
	struct session session;

	if (!isatty(STDOUT_FILENO)) {
		struct options piped = *options;

		if (!options->values[OPTION_FROM])
			piped.values[OPTION_FROM] = options->values[OPTION_AT];
		return dump_run(&piped);
	}

	const enum exit_status status = session_open_for_browser(&session, options);

	return status ? status : browse_sessions(&session, NULL);
}
