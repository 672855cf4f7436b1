// SPDX-License-Identifier: MIT
/* Durations and bodies that have been set for kernels, by pattern. */
#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "common/api.h"
#include "fakekfd/gpu/kernel.h"
#include "fakekfd/gpu/script.h"

#define DURATIONS_VARIABLE "FAKEKFD_DURATIONS"
#define LONGEST_DURATION_NS (3600 * NS_PER_S)

struct rule {
	char *pattern;
	struct fk_script script; /* sets the duration if it has one, else the body */
};

static struct rule *rules;
static size_t rule_count, rule_capacity;
static uint64_t version = 1;
static bool environment_read;

static int add_rule(const char *pattern, struct fk_script script)
{
	char *copy, *suffix;

	if (!pattern || !pattern[0] || script.duration_ns > LONGEST_DURATION_NS)
		return -EINVAL;
	if (array_reserve(rules, rule_capacity, rule_count + 1))
		return -ENOMEM;
	copy = strdup(pattern);
	if (!copy)
		return -ENOMEM;
	/* Profilers print the descriptor's name, so that is the one that people paste. */
	suffix = strrchr(copy, '.');
	if (suffix && !strcmp(suffix, ".kd"))
		*suffix = '\0';
	rules[rule_count++] = (struct rule){ copy, script };
	version++;
	return 0;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* By hand, because strtod() follows the application's locale. */
static bool parse_duration(const char *text, uint64_t *ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = 0, scale = 1;

	if (!isdigit((unsigned char)*text))
		return false;
	while (isdigit((unsigned char)*text))
		value = value * 10 + (*text++ - '0');
	if (*text == '.')
		while (isdigit((unsigned char)*++text))
			value += (*text - '0') * (scale /= 10);
	text += strspn(text, " \t");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcasecmp(text, units[i]) && value <= (double)LONGEST_DURATION_NS) {
			*ns = (uint64_t)(value + 0.5);
			return true;
		}
		value *= 1000;
	}
	return false;
}

int fk_read_durations(struct kfdprof_error *error)
{
	auto_free char *text = strdup(getenv(DURATIONS_VARIABLE) ?: "");
	char *rest = text, *item;

	environment_read = true;
	while ((item = strsep(&rest, ";\n"))) {
		struct fk_script script = { .has_duration = true };
		char *pattern = trim(strsep(&item, "="));

		if (!pattern[0] && !item)
			continue;
		if (!item || !parse_duration(trim(item), &script.duration_ns) ||
		    add_rule(pattern, script))
			return failure(
				error, -EINVAL,
				"the duration \"%s=%s\" is not PATTERN=TIME, with a time of up to "
				"an hour in ns, us, ms or s",
				pattern, item ?: "");
	}
	return 0;
}

static void read_environment(void)
{
	struct kfdprof_error error;

	if (!environment_read && fk_read_durations(&error))
		fk_fatal(DURATIONS_VARIABLE ": %s", error.message);
}

void fk_script_refresh(struct fk_script *script, const char *name)
{
	if (likely(script->version == version))
		return;
	read_environment();
	*script = (struct fk_script){ .version = version };
	for (size_t i = 0; i < rule_count; i++) {
		const struct fk_script *rule = &rules[i].script;

		if (fnmatch(rules[i].pattern, name, 0))
			continue;
		if (rule->has_duration) {
			script->has_duration = true;
			script->duration_ns = rule->duration_ns;
		} else {
			script->body = rule->body;
			script->context = rule->context;
		}
	}
}

static int set(const char *pattern, struct fk_script script)
{
	int err;

	fk_engine_lock();
	read_environment();
	err = add_rule(pattern, script);
	fk_engine_unlock();
	return err;
}

fk_export int fakekfd_kernel_set_duration(const char *pattern, uint64_t ns)
{
	return set(pattern, (struct fk_script){ .has_duration = true, .duration_ns = ns });
}

fk_export int fakekfd_kernel_set_body(const char *pattern, fakekfd_kernel_body *body, void *context)
{
	return set(pattern, (struct fk_script){ .body = body, .context = context });
}

fk_export void fakekfd_kernel_reset(void)
{
	fk_engine_lock();
	while (rule_count)
		free(rules[--rule_count].pattern);
	environment_read = false;
	version++;
	fk_engine_unlock();
}
