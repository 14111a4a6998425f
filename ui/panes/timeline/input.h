/* The timeline's keys and mouse. These are its `act` and `mouse` operations. */
#pragma once

#include "ui/widgets/pane.h"

bool timeline_act(struct pane *pane, enum action action);
bool timeline_mouse(struct pane *pane, enum input_kind kind, int32_t y, int32_t x);
