// SPDX-License-Identifier: MIT
/* --list: the names that options and files can use. */
#include "fakekfd/launcher/launcher.h"

#define WIDTH 100

static void list_files(const char *title, const char *folder)
{
	static const char label[] = "\ndescription: ";

	printf("%s:\n", title);
	for (const struct fk_builtin *builtin = fk_builtins; builtin->name; builtin++) {
		const char *description = strstr(builtin->text, label) + strlen(label);

		if (!strcmp(builtin->folder, folder))
			printf("  %-14s %.*s\n", builtin->name, (int)strcspn(description, "\n"),
			       description);
	}
}

static bool print_name(const char *name, const void *context unused_arg)
{
	static int column;

	if (column + strlen(name) >= WIDTH)
		column = printf("\n") - 1;
	column += printf(column ? " %s" : "  %s", name);
	return false;
}

void list_builtins(void)
{
	list_files("Machines", "machine");
	list_files("\nDrivers", "driver");
	list_files("\nChips, for machine files", "chip");
	puts("\nCalls, for --fault:");
	fk_any_call_name(print_name, NULL);
	putchar('\n');
}
