/* What the panes of groups and of rows both make of a command line. */
#include "index/request/compile.h"
#include "index/request/question.h"
#include "ui/panes/table/table.h"

struct error *table_compile(struct ui_context *ui, const struct options *options,
			    struct group_question *question, struct own_selection *own)
{
	struct request request;
	struct error *error = request_compile(options, ui->doc->set, &request);

	if (error)
		return error;
	filter_free(&request.selection.filter);
	if (!(error = question_compile(options, ui->doc->set, question)))
		own_selection_take(own, options->given.items, options->given.count,
				   own_selection_options(options));
	return error;
}
