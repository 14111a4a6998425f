#include "ui/panes/table/own_selection.h"

#include "ui/draw/captions.h"

uint64_t own_selection_options(const struct options *options)
{
	const bool has_pane = command_id(options->command) != COMMAND_EXPORT;

	return options->values[OPTION_SPANS] && has_pane ? TAKES_SELECTION & ~RANGE_OPTIONS : 0;
}

void own_selection_take(struct own_selection *own, const struct option_value *values, size_t count,
			uint64_t wanted)
{
	struct text words = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (wanted >> values[i].id & 1)
			step_add(&own->step, values[i].id, values[i].text);
	}
	step_append_words(&own->step, wanted, &words);
	own->words = words.length ? text_take(&words) : NULL;
}

/* Each part compiled when it was typed, so the two together do too. */
static void compile_filter(struct own_selection *own, struct ui_context *ui)
{
	const bool has_pattern = step_value(&own->step, OPTION_GREP);
	struct selection_step both = step_copy(selection_step(ui->selection),
					       RANGE_OPTIONS | (has_pattern ? GREP_OPTIONS : 0));
	struct request request;

	for (size_t i = 0; i < own->step.values.count; i++)
		step_add(&both, own->step.values.items[i].id, own->step.values.items[i].text);
	workspace_complain(ui->workspace, step_compile(&both, ui->doc->set, &request));
	filter_free(&own->filter);
	own->filter = request.selection.filter;
	step_free(&both);
}

enum readiness own_selection_update(struct own_selection *own, struct async_result *result,
				    struct ui_context *ui, void (*run)(struct job *job))
{
	const uint64_t version = selection_version(ui->selection, true);

	if (own->words && own->version != version) {
		async_result_reset(result);
		compile_filter(own, ui);
		own->version = version;
	}
	return async_result_update(result, ui, run);
}

struct selection own_selection_get(const struct own_selection *own,
				   const struct async_result *result)
{
	struct selection selection = result->selection;

	if (own->words)
		selection.filter = own->filter;
	return selection;
}

const char *own_selection_scope(const struct own_selection *own, struct ui_context *ui)
{
	return own->words ? format_string(", %s%s", own->words, format_scope(ui))
			  : format_scope(ui);
}

void own_selection_free(struct own_selection *own)
{
	step_free(&own->step);
	filter_free(&own->filter);
	free(own->words);
}
