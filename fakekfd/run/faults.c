// SPDX-License-Identifier: MIT
#include "fakekfd/driver/driver.h"

#define MAX_ERRNO 133

#define for_each_fault(fault)                                                       \
	for (struct fk_fault * (fault) = fk_run->faults.armed,                      \
			       *end_ = fk_run->faults.armed + fk_run->faults.count; \
	     (fault) < end_; (fault)++)

/* Whether the first @length characters of @pattern name @call, or the request it belongs to. */
static bool names(const char *pattern, size_t length, const char *call)
{
	return !strncasecmp(pattern, call, length) && (!call[length] || call[length] == '.');
}

static bool is_named(const char *call, const void *pattern)
{
	return names(pattern, strlen(pattern), call);
}

static int parse_range(struct fk_fault *fault, char *range, struct kfdprof_error *error)
{
	char *last = range + strcspn(range, "+-");
	char separator = *last;

	if (separator)
		*last++ = '\0';
	fault->last = UINT64_MAX;
	if (!fk_parse_number(range, &fault->first) || !fault->first ||
	    (separator == '+' && *last) ||
	    (separator == '-' &&
	     (!fk_parse_number(last, &fault->last) || fault->last < fault->first)))
		return failure(error, -EINVAL,
			       "fault %s: after @ comes N, N+ or N-M, counting from 1",
			       fault->spec);
	if (!separator)
		fault->last = fault->first;
	return 0;
}

static int parse_error(struct fk_fault *fault, const char *call, char *range,
		       struct kfdprof_error *error)
{
	const char *name = strsep(&range, "@");

	if (!fk_any_call_name(is_named, call))
		return failure(error, -EINVAL,
			       "fault %s: no call is named '%s'; see fakekfd --list", fault->spec,
			       call);
	for (int code = 1; code <= MAX_ERRNO; code++)
		if (strerrorname_np(code) && !strcasecmp(strerrorname_np(code), name))
			fault->value = code;
	if (!fault->value)
		return failure(error, -EINVAL, "fault %s: '%s' is not an errno such as EINTR",
			       fault->spec, name);
	fault->first = fault->last = 1;
	return range ? parse_range(fault, range, error) : 0;
}

static int parse_hide(struct fk_fault *fault, const char *text, struct kfdprof_error *error)
{
	const struct fk_machine *machine = fk_machine();
	uint64_t node;

	fault->kind = FK_FAULT_HIDE;
	for (uint32_t i = 0; fk_parse_number(text, &node) && i < machine->gpu_count; i++) {
		if (machine->gpus[i].node == node) {
			fault->value = node;
			return 0;
		}
	}
	return failure(error, -EINVAL, "fault %s: '%s' is not the node of a GPU", fault->spec,
		       text);
}

static int parse_fault(struct fk_fault *fault, const char *spec, struct kfdprof_error *error)
{
	char copy[sizeof(fault->spec)], *value = copy;
	const char *subject;
	int answer;

	if (strlen(spec) >= sizeof(copy) || !strchr(spec, '='))
		return failure(
			error, -EINVAL,
			"fault '%.60s' is not CALL=ERRNO[@N], hide=NODE or query-0x25=ANSWER",
			spec);
	memset(fault, 0, sizeof(*fault));
	strcpy(fault->spec, spec);
	strcpy(copy, spec);
	subject = strsep(&value, "=");
	if (!strcasecmp(subject, "hide"))
		return parse_hide(fault, value, error);
	if (strcasecmp(subject, "query-0x25") != 0)
		return parse_error(fault, subject, value, error);
	answer = fk_choose(subject, fk_query_answers, value, error);
	fault->kind = FK_FAULT_QUERY;
	fault->value = answer;
	return MIN(answer, 0);
}

int fk_arm_fault(const char *spec, struct kfdprof_error *error)
{
	struct fk_faults *faults = &fk_run->faults;
	int err;

	fk_lock();
	err = faults->count < FK_MAX_FAULTS
		      ? parse_fault(&faults->armed[faults->count], spec, error)
		      : failure(error, -E2BIG, "at most %d faults can be armed", FK_MAX_FAULTS);
	faults->count += !err;
	fk_unlock();
	return err;
}

unsigned int fk_withdraw_faults(bool strict)
{
	unsigned int unfired = 0;

	for_each_fault(fault) {
		if (!fault->fired && strict)
			fk_fail_run("the fault %s never fired", fault->spec);
		unfired += !fault->fired;
	}
	fk_run->faults.count = 0;
	return unfired;
}

int fk_injected_error(const char *call)
{
	int err = 0;

	for_each_fault(fault) {
		uint64_t nth;

		if (fault->kind != FK_FAULT_ERROR ||
		    !names(fault->spec, strcspn(fault->spec, "="), call))
			continue;
		nth = ++fault->calls;
		if (!err && nth >= fault->first && nth <= fault->last) {
			fault->fired = true;
			err = -(int)fault->value;
		}
	}
	return err;
}

bool fk_node_hidden(uint32_t node)
{
	bool hidden = node < FK_MAX_NODES && fk_machine()->host.hidden[node];

	for_each_fault(fault)
		if (fault->kind == FK_FAULT_HIDE && fault->value == node)
			hidden = fault->fired = true;
	return hidden;
}

bool fk_hides_nodes(void)
{
	for_each_fault(fault)
		if (fault->kind == FK_FAULT_HIDE)
			return true;
	return memchr(fk_machine()->host.hidden, true, FK_MAX_NODES);
}

enum fk_query_0x25 fk_query_answer(void)
{
	struct fk_fault *latest = NULL;

	for_each_fault(fault)
		if (fault->kind == FK_FAULT_QUERY)
			latest = fault;
	if (!latest)
		return fk_machine()->driver.query_0x25;
	latest->fired = true;
	return latest->value;
}
