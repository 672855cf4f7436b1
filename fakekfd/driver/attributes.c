// SPDX-License-Identifier: MIT
/*
 * The sysfs files that show and change the driver's state. stdio writes without passing through
 * any wrapper, so a file that is open for writing is really an inbox, emptied under the lock.
 */
#include <fcntl.h>

#include "fakekfd/driver/driver.h"

static const struct fk_card *card_at(uint32_t card)
{
	return &fk_run->machine.cards[card];
}

static struct fk_card_state *state_at(uint32_t card)
{
	return &fk_run->state.cards[card];
}

static const char *show_perf_level(uint32_t card)
{
	return fk_perf_levels[state_at(card)->perf_level];
}

static int store_perf_level(uint32_t card, char *text)
{
	int level = fk_choose("", fk_perf_levels, text, NULL);

	if (level < 0)
		return -EINVAL;
	state_at(card)->perf_level = level;
	state_at(card)->pstate_owner = 0;
	return 0;
}

static const char *show_partition(uint32_t card)
{
	static const char *const names[] = { "UNKNOWN", "SPX", "DPX", "TPX", "QPX", "CPX" };

	return names[card_at(card)->partition_mode];
}

static int store_partition(uint32_t card, char *text)
{
	int mode = fk_choose("", fk_partition_modes, text, NULL);
	char setting[32];

	if (mode < FK_SPX)
		return -EINVAL;
	if ((uint32_t)mode == card_at(card)->partition_mode)
		return 0;
	snprintf(setting, sizeof(setting), "%u:partition=%s", card, fk_partition_modes[mode]);
	return fk_change_machine(setting, NULL);
}

static const char *show_ptl_enable(uint32_t card)
{
	if (card_at(card)->ptl == FK_PTL_NEVER)
		return "permanently disabled";
	return state_at(card)->ptl_running ? "enabled" : "disabled";
}

static int store_ptl_enable(uint32_t card, char *text)
{
	static const char *const words[] = { "0", "1", "disabled", "enabled", NULL };
	int word = fk_choose("", words, text, NULL), err;
	bool before = state_at(card)->ptl_off_by_sysfs;

	if (word < 0)
		return -EINVAL;
	if (card_at(card)->ptl == FK_PTL_NEVER)
		return -EPERM;
	state_at(card)->ptl_off_by_sysfs = !(word & 1);
	err = fk_switch_ptl(card);
	if (err)
		state_at(card)->ptl_off_by_sysfs = before;
	return err;
}

static const char *show_ptl_format(uint32_t card)
{
	return state_at(card)->ptl_format;
}

static int store_ptl_format(uint32_t card, char *text)
{
	static const char *const formats[] = { "I8",  "F16", "BF16",   "F32",
					       "F64", "F8",  "VECTOR", NULL };
	int first = fk_choose("", formats, strsep(&text, ","), NULL);
	int second = fk_choose("", formats, text ?: "", NULL);

	if (!state_at(card)->ptl_running)
		return -EPERM;
	if (first < 0 || second < 0 || first == second)
		return -EINVAL;
	snprintf(state_at(card)->ptl_format, sizeof(state_at(card)->ptl_format), "%s,%s",
		 formats[first], formats[second]);
	return 0;
}

static const struct {
	const char *(*show)(uint32_t card);
	int (*store)(uint32_t card, char *text);
} attributes[FK_ATTRIBUTE_COUNT] = {
	[FK_ATTRIBUTE_PERF_LEVEL] = { show_perf_level, store_perf_level },
	[FK_ATTRIBUTE_PARTITION] = { show_partition, store_partition },
	[FK_ATTRIBUTE_PTL_ENABLE] = { show_ptl_enable, store_ptl_enable },
	[FK_ATTRIBUTE_PTL_FORMAT] = { show_ptl_format, store_ptl_format },
};

void fk_show_attribute(uint32_t index, char text[FK_ATTRIBUTE_SIZE])
{
	uint32_t card = index / FK_ATTRIBUTE_COUNT;

	fk_lock();
	snprintf(text, FK_ATTRIBUTE_SIZE, "%s\n",
		 card < fk_run->machine.card_count
			 ? attributes[index % FK_ATTRIBUTE_COUNT].show(card)
			 : "");
	fk_unlock();
}

static int store(uint32_t index, const char *text, size_t size)
{
	uint32_t card = index / FK_ATTRIBUTE_COUNT, attribute = index % FK_ATTRIBUTE_COUNT;
	char value[FK_ATTRIBUTE_SIZE] = "";
	struct fk_call call;
	int err = -ENODEV;

	memcpy(value, text, MIN(size, sizeof(value) - 1));
	value[strcspn(value, "\n")] = '\0';
	fk_begin_call(&call, "sysfs_write", -1);
	fk_describe(&call, "card=%u %s=%s", card, fk_attribute_names[attribute], value);
	if (card < fk_run->machine.card_count)
		err = fk_injected_error(call.name) ?: attributes[attribute].store(card, value);
	fk_log_call(&call, 0, err);
	return err;
}

int fk_store_attribute(uint32_t index, const char *text, size_t size)
{
	int err;

	fk_lock();
	err = store(index, text, size);
	fk_unlock();
	return err;
}

static int open_inbox(uint32_t index, int flags)
{
	return fk_open_run_file(flags, "inbox-%u", index);
}

int fk_open_attribute_inbox(uint32_t index, int flags)
{
	if (!fk_run->machine.host.privileged)
		return -EACCES;
	fk_lock();
	state_at(index / FK_ATTRIBUTE_COUNT)->attributes_opened |= BIT(index % FK_ATTRIBUTE_COUNT);
	fk_unlock();
	return open_inbox(index, O_APPEND | (flags & (O_ACCMODE | O_CLOEXEC)));
}

static int deliver(uint32_t index)
{
	auto_close int fd = open_inbox(index, O_RDWR | O_CLOEXEC);
	char text[4096], *rest = text, *line;
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);
	int err = 0;

	if (size <= 0 || ftruncate(fd, 0))
		return 0;
	text[size] = '\0';
	while ((line = strsep(&rest, "\n"))) {
		int result = *line ? store(index, line, strlen(line)) : 0;

		if (result)
			fk_warn("writing '%.40s' to %s: %s", line,
				fk_attribute_names[index % FK_ATTRIBUTE_COUNT], strerror(-result));
		err = err ?: result;
	}
	return err;
}

int fk_deliver_attribute(uint32_t index)
{
	int err;

	/* First and by itself, so that the writer learns the result. */
	fk_lock_and_reap();
	err = deliver(index);
	fk_unlock();
	return err;
}

void fk_deliver_attributes(void)
{
	for (uint32_t card = 0; card < fk_run->machine.card_count; card++)
		for_each_set_bit(attribute, state_at(card)->attributes_opened)
			deliver(card * FK_ATTRIBUTE_COUNT + attribute);
}
