// SPDX-License-Identifier: MIT
/* The order in which a machine is put together: its file, then the options, then the settings. */
#include "fakekfd/model/model.h"

#define DEFAULT_MACHINE "mi300x"

static int set_on_cards(struct fk_machine *machine, const struct fk_key *key, const char *which,
			const char *value, struct kfdprof_error *error)
{
	uint64_t first = 0, end = machine->card_count;
	int err = 0;

	if (which) {
		if (!fk_parse_number(which, &first) || first >= machine->card_count)
			return failure(error, -EINVAL,
				       "no card '%.20s': there are %u, counted from 0", which,
				       machine->card_count);
		end = first + 1;
	}
	for (uint64_t i = first; i < end && !err; i++)
		err = fk_set_key(key, &machine->cards[i], value, error);
	return err;
}

static int apply_setting(struct fk_machine *machine, char *value, struct kfdprof_error *error)
{
	char *name = strsep(&value, "=");
	const char *card = strchr(name, ':') ? strsep(&name, ":") : NULL;
	const struct fk_key *key = fk_find_key(name);

	if (!key)
		return failure(error, -EINVAL, "unknown setting '%.60s'", name);
	if (!value)
		return failure(error, -EINVAL, "%s needs a value, as in %s=VALUE", name, name);
	if (key->in_topology && *machine->capture)
		return failure(error, -EINVAL, "%s is fixed by the captured topology", name);
	if (key->scope == FK_SCOPE_CARD)
		return set_on_cards(machine, key, card, value, error);
	if (card)
		return failure(error, -EINVAL, "%s belongs to the machine, not to a card", name);
	return fk_set_key(key, machine, value, error);
}

static int check_hidden_nodes(const struct fk_machine *machine, struct kfdprof_error *error)
{
	bool is_gpu[FK_MAX_NODES] = { false };

	for (uint32_t i = 0; i < machine->gpu_count; i++)
		is_gpu[machine->gpus[i].node] = true;
	for (uint32_t node = 0; node < FK_MAX_NODES; node++)
		if (machine->host.hidden[node] && !is_gpu[node])
			return failure(error, -EINVAL, "cannot hide node %u: it is not a GPU",
				       node);
	return 0;
}

int fk_apply_settings(struct fk_machine *machine, const char *settings, struct kfdprof_error *error)
{
	auto_free char *copy = strdup(settings ?: "");
	char *rest = copy, *setting;
	int err = 0;

	if (!copy)
		return no_memory(error);
	while (!err && (setting = strsep(&rest, " \t\r\n")))
		if (*setting)
			err = apply_setting(machine, setting, error);
	return err ?: fk_lay_out(machine, error) ?: check_hidden_nodes(machine, error);
}

/* Keeps the first cards, or repeats the list until there are enough. */
static int resize(struct fk_machine *machine, uint32_t cards, struct kfdprof_error *error)
{
	if (cards > FK_MAX_CARDS)
		return failure(error, -E2BIG, "a machine has at most %d cards", FK_MAX_CARDS);
	if (*machine->capture || !machine->card_count)
		return failure(error, -EINVAL, "the number of cards is fixed by %s", machine->name);
	for (uint32_t i = machine->card_count; i < cards; i++) {
		machine->cards[i] = machine->cards[i % machine->card_count];
		machine->cards[i].pci_fixed = false;
	}
	machine->card_count = cards;
	return 0;
}

int fk_load_machine(struct fk_machine *machine, const struct fakekfd_opts *opts,
		    struct kfdprof_error *error)
{
	int err;

	memset(machine, 0, offsetof(struct fk_machine, cards));
	machine->cpu_count = 1;
	machine->host.privileged = true;
	err = fk_read_machine(machine, opts->machine ?: DEFAULT_MACHINE, opts->driver, error);
	if (!err && opts->gpus && opts->gpus != machine->card_count)
		err = resize(machine, opts->gpus, error);
	if (err)
		return err;
	for (uint32_t i = 0; opts->ptl && i < machine->card_count; i++)
		machine->cards[i].ptl = FK_PTL_ON;
	if (opts->unprivileged)
		machine->host.privileged = false;
	return fk_apply_settings(machine, opts->settings, error);
}

void fk_copy_machine(struct fk_machine *to, const struct fk_machine *from)
{
	memcpy(to, from, offsetof(struct fk_machine, cards));
	memcpy(to->cards, from->cards, from->card_count * sizeof(*from->cards));
	memcpy(to->gpus, from->gpus, from->gpu_count * sizeof(*from->gpus));
}
