#include "ui/draw/column_choice.h"

#include "lib/i18n.h"
#include "lib/quantity.h"
#include "ui/draw/listing.h"
#include "ui/model/row_settings.h"

#define CHECK_NANOSECONDS (60 * 1000 * 1000)
#define USUAL_WIDTH 80 /* of a pane that has not been drawn yet */

struct column_check {
	struct job job;
	struct index *index;
	struct formula_list formulas;
	struct error *error;
};

/* Appends those in force but for @left_out, which may be NULL. Returns whether that was one. */
static bool describe_others(const struct ui_context *ui, const char *left_out, struct text *out)
{
	const enum tab tab = ui->workspace->last_listing;
	const int32_t width = ui->workspace->tabs[tab]->area.width;
	struct listing listing = { .tab = tab };
	bool found = false;

	listing_update(&listing, ui, width ? width : USUAL_WIDTH);
	for (size_t i = 0; i < listing.columns.count; i++) {
		const char *name = column_name(&listing.columns.items[i]);

		if (left_out && !strcmp(name, left_out))
			found = true;
		else
			text_printf(out, "%s%s", out->length ? ", " : "", name);
	}
	listing_free(&listing);
	return found;
}

void columns_describe(const struct ui_context *ui, struct text *out)
{
	describe_others(ui, NULL, out);
}

static void run_check(struct job *job)
{
	struct column_check *check = CONTAINER_OF(job, struct column_check, job);

	for (size_t i = 0; i < check->formulas.count && !check->error; i++) {
		if (column_kind_of(check->formulas.items[i]) == SHOWS_FORMULA)
			check->error = formula_check(check->formulas.items[i], check->index, job);
	}
}

/*
 * The error in @list, if one shows within a moment. Making sure that a large trace lacks a field
 * takes longer, and the column is then just empty.
 */
static struct error *check_columns(const struct ui_context *ui, const char *list)
{
	struct column_check check = { .job = { run_check }, .index = ui->doc->index };
	struct error *error = formula_parse_list(list, ui->doc->set, &check.formulas);

	if (!error && ui->doc->progress.complete) {
		job_start(&check.job);
		job_wait(&check.job, CHECK_NANOSECONDS);
		job_cancel(&check.job);
		error = check.error;
	}
	formula_list_free(&check.formulas);
	return error;
}

static struct error *set_columns(struct ui_context *ui, const char *list)
{
	const enum tab tab = ui->workspace->last_listing;
	struct error *error = row_settings_set_columns(tab, list, true);

	if (!error)
		workspace_show(ui->workspace, tab);
	return error;
}

/* Adds or removes the column @name. Errors have no column of the line. */
static struct error *change_one(struct ui_context *ui, const char *name, bool may_add,
				bool may_remove)
{
	struct text list = { 0 };
	const bool is_there = describe_others(ui, name, &list);
	struct error *error = NULL;

	if (!is_there && !may_add)
		error = error_new(_("there is no column '%s'"), name);
	else if (!is_there)
		error = check_columns(ui, name);
	else if (may_remove && !list.length)
		error = error_new("%s", _("that is the only column"));
	if (!is_there || !may_remove)
		text_printf(&list, "%s%s", list.length ? ", " : "", name);
	if (!error)
		error = set_columns(ui, text_terminate(&list));
	if (error)
		error->column = -1;
	text_free(&list);
	return error;
}

struct error *columns_choose(struct ui_context *ui, const char *line)
{
	const char *start = skip_spaces(line);

	if (*start == '+' || *start == '-') {
		char *name = xstrdup(skip_spaces(start + 1));

		for (size_t end = strlen(name); end && name[end - 1] == ' ';)
			name[--end] = '\0';

		struct error *error = change_one(ui, name, *start == '+', *start == '-');

		free(name);
		return error;
	}

	struct error *error = *start ? check_columns(ui, line) : NULL;

	return error ? error : set_columns(ui, line);
}

struct error *columns_toggle(struct ui_context *ui, const char *name)
{
	return change_one(ui, name, true, true);
}
