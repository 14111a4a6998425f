/* All that a pane may use. Each member is a module with its own header. */
#pragma once

#include "ui/model/cursor.h"

struct ui_context {
	struct document *doc;
	struct cursor *cursor;
	struct ui_selection *selection;
	struct jobs *jobs;
	struct workspace *workspace;
	struct ui_context *sides[2]; /* of a comparison, the old and the new; else both NULL */
};
