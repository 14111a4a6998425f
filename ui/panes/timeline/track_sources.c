#include "ui/panes/timeline/track_sources.h"

#include "index/request/words.h"
#include "index/spans/pair.h"
#include "lib/ascii.h"
#include "loaders/conventions.h"
#include "ui/panes/timeline/plot_track.h"
#include "ui/panes/timeline/span_track.h"

/* The plots of a trace of graphics calls: each is the sum of a formula over a frame. */
static const struct {
	const char *title, *value;
} frame_sums[] = {
	{ N_("calls per frame"), "1" },
	{ N_("draws per frame"), "draws" },
	{ N_("bytes uploaded per frame"), "uploaded" },
	{ N_("state changes per frame"), "state_changes" },
};

/* The formulas are ours, and so have no errors. @keys may be NULL. */
static struct timeline_track *known_plot(struct ui_context *ui, const char *title, struct plot plot,
					 const char *value, const char *keys)
{
	plot.holds = true;
	error_free(formula_parse(value, ui->doc->set, &plot.value));
	if (keys)
		error_free(formula_parse_list(keys, ui->doc->set, &plot.keys));
	return plot_track_new(ui, xstrdup(title), &plot, false);
}

/* Candidate @number, if the trace has its events. Sets *@is_last for the last candidate. */
static struct timeline_track *default_track(struct ui_context *ui, size_t number, bool *is_last)
{
	const struct summary *whole = &ui->doc->whole.summary;

	if (number < COUNT_OF(frame_sums))
		return whole->frames && whole->whole_calls
			       ? known_plot(ui, _(frame_sums[number].title),
					    (struct plot){ .per_frame = true },
					    frame_sums[number].value, NULL)
			       : NULL;

	const struct named_counter *row = &named_counters[number - COUNT_OF(frame_sums)];

	if (row->name) {
		const uint32_t name = find_event_name(ui->doc->index, whole, span_from(row->event));

		return name ? known_plot(ui, row->name, (struct plot){ .name = name }, row->value,
					 row->key)
			    : NULL;
	}
	*is_last = true;
	return summary_has_role(whole, ROLE_COUNTER)
		       ? known_plot(ui, "counters", (struct plot){ .role = ROLE_COUNTER }, ".value",
				    ".name, .pid")
		       : NULL;
}

struct timeline_track *next_default_track(struct ui_context *ui, size_t *next)
{
	struct timeline_track *track = NULL;
	bool is_last = *next == SIZE_MAX;

	while (!track && !is_last)
		track = default_track(ui, (*next)++, &is_last);
	*next = is_last ? SIZE_MAX : *next;
	return track;
}

static struct timeline_track *default_named(struct ui_context *ui, const char *title)
{
	struct timeline_track *track = NULL;

	for (size_t next = 0;
	     ui->doc->progress.complete && (track = next_default_track(ui, &next));) {
		if (!strcmp(track->title, title))
			break;
		track_free(track);
	}
	return track;
}

/* A part of a typed line. */
struct typed_part {
	char *text; /* or NULL */
	size_t column;
};

static bool is_option(const struct typed_words *words, size_t at)
{
	return !strncmp(words->list.items[at].text, "--", 2);
}

/*
 * The words from *@at up to the next option, as they were typed, so that an expression needs no
 * quotes around it. Those around a lone word are dropped, as a shell would.
 */
static struct typed_part take_part(const char *line, const struct typed_words *words, size_t *at)
{
	const size_t first = *at;

	while (*at < words->list.count && !is_option(words, *at))
		++*at;
	if (*at == first)
		return (struct typed_part){ 0 };

	const struct typed_word *word = &words->list.items[first];
	size_t end = *at < words->list.count ? words->list.items[*at].start : strlen(line);

	if (*at == first + 1 && strchr("'\"", line[word->start]))
		return (struct typed_part){ xstrdup(word->text), word->start + 1 };
	while (is_space(line[end - 1]))
		end--;
	return (struct typed_part){ xstrndup(line + word->start, end - word->start), word->start };
}

static struct error *in_part(struct error *error, struct typed_part part)
{
	if (error && error->column >= 0)
		error->column += (int32_t)part.column;
	return error;
}

static struct error *read_plot_options(const char *line, const struct typed_words *words, size_t at,
				       struct typed_part *keys, bool *per_frame)
{
	while (at < words->list.count) {
		const struct typed_word *word = &words->list.items[at++];

		if (!strcmp(word->text, "--per-frame")) {
			*per_frame = true;
			continue;
		}
		free(keys->text);
		keys->text = NULL;
		if (!strncmp(word->text, "--by=", 5))
			*keys = (struct typed_part){ xstrdup(word->text + 5), word->start + 5 };
		else if (!strcmp(word->text, "--by"))
			*keys = take_part(line, words, &at);
		else
			return error_at(word->start,
					_("a plot takes --by and --per-frame, not '%s'"),
					word->text);
		if (!keys->text)
			return error_at(word->start, _("--by needs a key, such as cpu"));
	}
	return NULL;
}

static struct error *make_plot(struct ui_context *ui, struct typed_part value,
			       struct typed_part keys, bool per_frame,
			       struct timeline_track **track)
{
	struct plot plot = { .per_frame = per_frame, .holds = per_frame };
	struct text title = { 0 };

	if (per_frame && !ui->doc->set->has_frames)
		return error_new("%s", _("this trace has no frames"));
	if (!keys.text && !per_frame && (*track = default_named(ui, value.text)))
		return NULL;

	struct error *error = in_part(formula_parse(value.text, ui->doc->set, &plot.value), value);

	if (!error && keys.text)
		error = in_part(formula_parse_list(keys.text, ui->doc->set, &plot.keys), keys);
	if (error) {
		plot_free(&plot);
		return error;
	}
	text_printf(&title, per_frame ? _("%s per frame") : "%s", value.text);
	if (keys.text)
		text_printf(&title, _(" by %s"), keys.text);
	*track = plot_track_new(ui, text_take(&title), &plot, true);
	return NULL;
}

struct error *plot_track_parse(struct ui_context *ui, const char *text,
			       struct timeline_track **track)
{
	struct typed_words words;
	struct error *error = words_split(text, &words);
	size_t at = 0;
	struct typed_part value = take_part(text, &words, &at), keys = { 0 };
	bool per_frame = false;

	if (!error && !value.text)
		error = error_at(0, _("name a numeric field or an expression, such as duration"));
	if (!error)
		error = read_plot_options(text, &words, at, &keys, &per_frame);
	if (!error)
		error = make_plot(ui, value, keys, per_frame, track);
	free(value.text);
	free(keys.text);
	words_free(&words);
	return error;
}

struct error *span_track_parse(struct ui_context *ui, const char *text,
			       struct timeline_track **track)
{
	struct typed_words words;
	struct span_kind *kind = NULL;
	struct error *error = words_split(text, &words);
	size_t at = 0;
	const struct typed_part name = take_part(text, &words, &at);

	if (!error && at < words.list.count)
		error = error_at(words.list.items[at].start,
				 _("a lane takes no options; it follows the selection"));
	if (!error && !name.text)
		error = error_at(0, _("name a kind of span; Tab lists them"));
	if (!error)
		error = in_part(span_kind_parse(name.text, &kind), name);
	if (!error)
		*track = span_track_new(ui, kind);
	free(name.text);
	words_free(&words);
	return error;
}
