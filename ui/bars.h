/* The lines around the panes: the title, the banner, the detail line and the status line. */
#pragma once

#include "ui/browser.h"

void title_draw(struct browser *browser, struct rect area);

/* The tab at column @x of the title, or TAB_COUNT. */
enum tab title_tab_at(const struct browser *browser, struct rect area, int32_t x);

/* The worst of the problems that the user has not seen yet. There must be one. */
void banner_draw(const struct browser *browser, struct rect area);

/* The message if there is one, or else the current pane's detail. */
void detail_draw(struct browser *browser, struct pen *pen);

/* The detail of the cursor's event. */
void event_detail_draw(struct browser *browser, struct pen *pen);

void status_draw(struct browser *browser, struct pen *pen);
