/* Marks messages for translation. Data output (dump, JSON, positions) is never translated. */
#pragma once

#include <libintl.h>

#define _(message) gettext(message)
#define N_(message) message
#define P_(one, many, count) ngettext(one, many, (unsigned long)(count))
