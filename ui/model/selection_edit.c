/* Turns what the user typed or pressed into a step of the selection. */
#include "lib/quantity.h"
#include "ui/model/selection_private.h"

static const char *unless_blank(enum option_id id, const char *value)
{
	return id == OPTION_WHERE && !*skip_spaces(value) ? "" : value;
}

/* Refuses an expression that is soon known to have no meaning. Else its check goes on. */
static struct error *check_where(struct ui_selection *selection, const char *where)
{
	struct where_check *check = where_check_start(selection->doc->index, where);
	struct error *error = where_check_refusal(check);

	if (error || !check) {
		where_check_free(check);
		return error;
	}
	where_check_free(selection->where_check);
	selection->where_check = check;
	return NULL;
}

/* Compiles the new values on their own, so that an error points into what was typed. */
static struct error *check_values(const struct ui_selection *selection,
				  const struct options *options)
{
	struct options filled = *options;
	struct request request;

	filled.given.items = xcalloc(options->given.count + 1, sizeof(*filled.given.items));
	filled.given.count = 0;
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (option_rows[value->id].argument && !*value->text)
			filled.values[value->id] = NULL;
		else
			filled.given.items[filled.given.count++] = *value;
	}

	struct error *error = request_compile(&filled, selection->doc->set, &request);

	filter_free(&request.selection.filter);
	free(filled.given.items);
	return error;
}

struct error *selection_apply(struct ui_selection *selection, const struct options *options)
{
	struct error *error = check_values(selection, options);

	if (!error && options->values[OPTION_WHERE])
		error = option_error(options, OPTION_WHERE,
				     check_where(selection, options->values[OPTION_WHERE]));
	if (error)
		return error;

	const bool has_range = options->values[OPTION_FROM] || options->values[OPTION_TO];
	struct selection_step step = step_copy(selection_step(selection),
					       (options->values[OPTION_GREP] ? GREP_OPTIONS : 0) |
						       (has_range ? TAKES(SHADE_RANGE) : 0));

	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if ((TAKES_SELECTION | TAKES(SHADE_RANGE)) >> value->id & 1)
			step_add(&step, value->id, unless_blank(value->id, value->text));
	}
	return selection_push(selection, step);
}

struct error *selection_add(struct ui_selection *selection, enum option_id id, const char *value)
{
	struct error *error = id == OPTION_WHERE ? check_where(selection, value) : NULL;

	if (error)
		return error;

	struct selection_step step = step_copy(selection_step(selection), 0);

	step_add(&step, id, unless_blank(id, value));
	return selection_push(selection, step);
}

static struct error *set_pattern(struct ui_selection *selection, const char *line)
{
	struct selection_step step = step_copy(selection_step(selection), GREP_OPTIONS);
	const bool invert = *line == '!';

	step_add(&step, OPTION_GREP, line + invert);
	if (invert)
		step_add(&step, OPTION_INVERT, "");

	struct error *error = selection_push(selection, step);

	if (error)
		error->column += invert;
	return error;
}

struct error *selection_set_line(struct ui_selection *selection, enum typed_line which,
				 const char *line)
{
	if (which == LINE_WHERE)
		return selection_add(selection, OPTION_WHERE, line);
	return which == LINE_GREP ? set_pattern(selection, line)
				  : selection_set_search(selection, line);
}

void selection_set_task(struct ui_selection *selection, uint32_t task)
{
	struct selection_step step = step_copy(selection_step(selection), 0);

	step.task = task;
	error_free(selection_push(selection, step));
}

void selection_hide_routine(struct ui_selection *selection, bool hide)
{
	struct selection_step step = step_copy(selection_step(selection), TAKES(NO_QUERIES));

	if (hide)
		step_add(&step, OPTION_NO_QUERIES, "");
	error_free(selection_push(selection, step));
}
