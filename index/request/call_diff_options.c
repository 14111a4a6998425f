#include "index/request/call_diff_options.h"

#include "lib/i18n.h"
#include "lib/span.h"

static struct error *parse_frames(const char *text, uint64_t frames[DIFF_SIDES])
{
	struct span rest = span_from(text);

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		struct span word = span_trim(side == DIFF_OLD ? span_take_until(&rest, ',') : rest);
		const size_t column = (size_t)(word.data - text);

		span_take(&word, "f");
		if (word.length > 18 || !span_take_number(&word, 10, &frames[side]) || word.length)
			return error_at(column, "%s",
					_("expected two frames' numbers, such as 10,11"));
	}
	return NULL;
}

struct error *call_diff_options(const struct options *options, size_t runs,
				uint64_t frames[DIFF_SIDES])
{
	const char *text = options->values[OPTION_FRAMES];

	if (text && !options->values[OPTION_CALLS])
		return error_new("%s", _("--frames needs --calls"));
	if (runs != DIFF_SIDES && !(text && runs == 1))
		return error_new("%s",
				 _("'diff --calls' needs two traces, or one and --frames OLD,NEW"));
	return text ? option_error(options, OPTION_FRAMES, parse_frames(text, frames)) : NULL;
}
