#include "ui/model/row_settings.h"

#include "lib/i18n.h"
#include "lib/quantity.h"

static struct {
	char *list;
	bool typed;
} chosen[TAB_TREE + 1];
static bool rows_wrap;

const char *row_settings_columns(enum tab tab)
{
	return chosen[tab].list;
}

bool row_settings_were_typed(enum tab tab)
{
	return chosen[tab].typed;
}

struct error *row_settings_set_columns(enum tab tab, const char *list, bool typed)
{
	struct formula_list formulas = { 0 };
	struct error *error = *skip_spaces(list) ? formula_parse_list(list, NULL, &formulas) : NULL;

	if (formulas.count > LIMIT_COLUMNS)
		error = error_at(formula_column(formulas.items[LIMIT_COLUMNS]),
				 _("a row has at most %d columns"), LIMIT_COLUMNS);
	if (!error) {
		free(chosen[tab].list);
		chosen[tab].list = formulas.count ? xstrdup(skip_spaces(list)) : NULL;
		chosen[tab].typed = typed;
	}
	formula_list_free(&formulas);
	return error;
}

bool row_settings_wrap(void)
{
	return rows_wrap;
}

void row_settings_set_wrap(bool wraps)
{
	rows_wrap = wraps;
}
