// SPDX-License-Identifier: MIT
/* The statements of FAKEKFD_HW, each a call of the control API. */
#include <ctype.h>
#include <strings.h>

#include "fakekfd/hw/settings.h"

#define SPACE " \t\r"
#define MAX_ARGUMENTS 3

/* Decimal, or hexadecimal after 0x. */
static bool read_number(const char *text, uint64_t limit, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno && *number <= limit;
}

static int set_event(char **arguments)
{
	char *block = strsep(&arguments[1], ":");
	uint64_t event, total;

	if (!arguments[1] || !read_number(arguments[1], UINT32_MAX, &event) ||
	    !read_number(arguments[2], UINT64_MAX, &total))
		return -EINVAL;
	return fakekfd_hw_set_event(arguments[0], block, event, total);
}

static int start_near_wrap(char **arguments)
{
	uint64_t distance;

	if (!read_number(arguments[0], UINT64_MAX, &distance))
		return -EINVAL;
	fakekfd_hw_start_near_wrap(distance);
	return 0;
}

static int weigh_instruction(char **arguments)
{
	uint64_t offset, weight;

	if (!read_number(arguments[1], UINT32_MAX, &offset) ||
	    !read_number(arguments[2], UINT32_MAX, &weight))
		return -EINVAL;
	return fakekfd_hw_weigh_instruction(arguments[0], offset, weight);
}

static int weigh_stall(char **arguments)
{
	static const char *const names[FAKEKFD_STALL_COUNT] = {
		"none",	   "no_instruction", "alu_dependency", "waitcnt", "internal",
		"barrier", "arbiter",	     "execution",      "other",	  "sleep",
	};
	enum fakekfd_stall reason = 0;
	uint64_t weight;

	while (reason < FAKEKFD_STALL_COUNT && strcasecmp(arguments[1], names[reason]) != 0)
		reason++;
	if (!read_number(arguments[2], UINT32_MAX, &weight))
		return -EINVAL;
	return fakekfd_hw_weigh_stall(arguments[0], reason, weight);
}

static int spoil_samples(char **arguments)
{
	uint64_t percent;

	if (!read_number(arguments[0], UINT32_MAX, &percent))
		return -EINVAL;
	return fakekfd_hw_spoil_samples(percent);
}

static int keep_samples(char **arguments unused_arg)
{
	fakekfd_hw_keep_samples(true);
	return 0;
}

static int set_patience(char **arguments)
{
	uint64_t ms;

	if (!read_number(arguments[0], UINT32_MAX, &ms))
		return -EINVAL;
	fk_settings.patience_ms = ms;
	return 0;
}

static int replay_trace(char **arguments)
{
	return fakekfd_hw_replay_trace(arguments[0], arguments[1]);
}

static int report_tally(char **arguments)
{
	return fk_tally_report_to(arguments[0]);
}

static const struct statement {
	const char *name;
	const char *usage;
	unsigned int arguments;
	int (*run)(char **arguments);
} known[] = {
	{ "event", " KERNEL BLOCK:EVENT TOTAL, with a known block", 3, set_event },
	{ "wrap", " DISTANCE", 1, start_near_wrap },
	{ "weight", " KERNEL OFFSET WEIGHT, the offset a multiple of 4", 3, weigh_instruction },
	{ "stall", " KERNEL REASON WEIGHT, with a known reason", 3, weigh_stall },
	{ "invalid", " PERCENT, at most 100", 1, spoil_samples },
	{ "lossless", "", 0, keep_samples },
	{ "patience", " MILLISECONDS", 1, set_patience },
	{ "replay", " KERNEL FILE, a regular file that is not empty", 2, replay_trace },
	{ "tally", " FILE", 1, report_tally },
};

/* The last argument takes the rest of @text, so a path may hold spaces. */
static int run_statement(const struct statement *statement, char *text)
{
	char *arguments[MAX_ARGUMENTS];

	for (unsigned int i = 0; i < statement->arguments; i++) {
		bool last = i + 1 == statement->arguments;

		if (!text)
			return -EINVAL;
		text += strspn(text, SPACE);
		arguments[i] = strsep(&text, last ? "" : SPACE);
	}
	return text ? -EINVAL : statement->run(arguments);
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(SPACE, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, SPACE);
}

static int run_line(char *line, char *why, size_t why_size)
{
	char shown[160];
	const char *name;

	snprintf(shown, sizeof(shown), "%s", line);
	name = strsep(&line, SPACE);
	for (const struct statement *it = known; it < known + ARRAY_SIZE(known); it++) {
		int err;

		if (strcasecmp(name, it->name) != 0)
			continue;
		err = run_statement(it, line);
		if (err == -EINVAL)
			snprintf(why, why_size, "\"%s\": expected %s%s", shown, it->name,
				 it->usage);
		else if (err)
			snprintf(why, why_size, "\"%s\": %s", shown, strerror(-err));
		return err;
	}
	snprintf(
		why, why_size,
		"\"%s\": expected event, wrap, weight, stall, invalid, lossless, patience, replay or tally",
		shown);
	return -EINVAL;
}

int fk_script_run(const char *statements, char *why, size_t why_size)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	auto_free char *copy = strdup(statements);
	char *rest = copy;
	int err = 0;

	if (!copy) {
		snprintf(why, why_size, "out of memory");
		return -ENOMEM;
	}
	if (!strncmp(rest, byte_order_mark, strlen(byte_order_mark)))
		rest += strlen(byte_order_mark);
	while (rest && !err) {
		char *line = trim(strsep(&rest, ";\n"));

		if (*line)
			err = run_line(line, why, why_size);
	}
	return err;
}
