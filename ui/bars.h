/* The lines around the panes: the title, the banner, the detail line and the status line. */
#pragma once

#include "ui/model/context.h"

/* The trace's name and size, and the tabs. */
void title_draw(struct ui_context *ui, struct rect area);

/* The tab at column @x of the title, or TAB_COUNT. */
enum tab title_tab_at(const struct ui_context *ui, struct rect area, int32_t x);

/* The worst of the problems that the user has not seen yet. There must be one. */
void banner_draw(const struct ui_context *ui, struct rect area);

/* The current pane's line about its selected row, or its hints. */
void detail_draw(struct ui_context *ui, struct pen *pen);

/* The cursor's place, the progress of what is running and, if wanted, the selection in force. */
void status_draw(struct ui_context *ui, struct pen *pen, bool with_selection);

/* The rows of @width columns that the selection takes; none if it fits @in_status the status line.
 */
int32_t selection_bar_height(const struct ui_context *ui, int32_t width, bool in_status);
void selection_bar_draw(const struct ui_context *ui, struct rect area);
