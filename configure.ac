AC_PREREQ([2.69])
AC_INIT([tracenav], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_IF([test -z "$CC$host_alias" && ! { command -v gcc || command -v cc || command -v clang; } >/dev/null],
	[AC_MSG_ERROR([there is no C compiler: install build-essential (Debian) or gcc and make (Fedora)])])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

dnl NEED_MODULE(pkg-config name, Debian package, Fedora package)
missing=
modules=
AC_DEFUN([NEED], [missing="$missing
  $1: install $2 (Debian) or $3 (Fedora)"])
AC_DEFUN([NEED_MODULE], [PKG_CHECK_EXISTS([$1], [modules="$modules $1"], [NEED([$1], [$2], [$3])])])

AS_IF([test -z "$PKG_CONFIG"], [NEED([pkg-config], [pkgconf], [pkgconf-pkg-config])])
NEED_MODULE([ncursesw], [libncurses-dev], [ncurses-devel])
NEED_MODULE([libzstd], [libzstd-dev], [libzstd-devel])
NEED_MODULE([zlib], [zlib1g-dev], [zlib-devel])
NEED_MODULE([libbrotlidec], [libbrotli-dev], [brotli-devel])
NEED_MODULE([libpcre2-8], [libpcre2-dev], [pcre2-devel])
NEED_MODULE([json-c], [libjson-c-dev], [json-c-devel])
NEED_MODULE([libelf], [libelf-dev], [elfutils-libelf-devel])
NEED_MODULE([libbpf], [libbpf-dev], [libbpf-devel])
NEED_MODULE([libdw], [libdw-dev], [elfutils-devel])
NEED_MODULE([libxxhash], [libxxhash-dev], [xxhash-devel])
dnl It is loaded on first use, so only its headers are needed here.
AC_CHECK_HEADER([archive.h], [], [NEED([libarchive], [libarchive-dev], [libarchive-devel])])
AC_SEARCH_LIBS([dlopen], [dl], [], [NEED([libdl], [libc6-dev], [glibc-devel])])
AC_SEARCH_LIBS([snappy_uncompress], [snappy], [], [NEED([libsnappy], [libsnappy-dev], [snappy-devel])])
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [break])
AC_SEARCH_LIBS([cplus_demangle_v3_components], [iberty], [],
	[NEED([libiberty], [libiberty-dev], [binutils-devel])])
AC_SEARCH_LIBS([ngettext], [intl], [], [NEED([libintl], [libc6-dev], [glibc-devel])])
AC_CHECK_PROGS([MSGFMT], [msgfmt gmsgfmt])
AS_IF([test -z "$MSGFMT"], [NEED([msgfmt], [gettext], [gettext])])
AC_CHECK_PROGS([any_make], [$MAKE make gmake])
AS_IF([test -z "$any_make"], [NEED([make], [make], [make])])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these are missing:$missing])])

dnl The modules' -D flags would narrow what _GNU_SOURCE selects.
DEPENDENCY_CFLAGS=`$PKG_CONFIG --cflags-only-I $modules | sed 's/-I/-isystem /g'`
DEPENDENCY_LIBS=`$PKG_CONFIG --libs $modules`
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
	[AC_MSG_WARN([no unit tests without cmocka: install libcmocka-dev (Debian) or libcmocka-devel (Fedora)])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest-3])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

dnl Without it, x86-64 compilers turn a prefetch for writing into one for reading, which leaves the
dnl line with the core that read it last. Processors that lack the instruction skip it.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [int only_here@<:@__x86_64__@:>@; (void)only_here;])],
	[MACHINE_CFLAGS=-mprfchw])
AC_SUBST([MACHINE_CFLAGS])

AC_ARG_WITH([bash-completion-dir],
	[AS_HELP_STRING([--with-bash-completion-dir=DIR], [default: DATADIR/bash-completion/completions])],
	[], [with_bash_completion_dir='${datadir}/bash-completion/completions'])
AC_SUBST([bashcompletiondir], [$with_bash_completion_dir])
AC_ARG_WITH([zsh-completion-dir],
	[AS_HELP_STRING([--with-zsh-completion-dir=DIR], [default: DATADIR/zsh/site-functions])],
	[], [with_zsh_completion_dir='${datadir}/zsh/site-functions'])
AC_SUBST([zshcompletiondir], [$with_zsh_completion_dir])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
