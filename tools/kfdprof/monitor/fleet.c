// SPDX-License-Identifier: MIT
#include "tools/kfdprof/monitor/fleet.h"

#include <err.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/api.h"
#include "tools/kfdprof/monitor/worker.h"

#define NEVER UINT64_MAX
#define FIRST_BACKOFF_NS (250 * NS_PER_MS)
#define LAST_BACKOFF_NS (60 * NS_PER_S)
#define ENDING_NS (10 * NS_PER_S)
#define KILLED_NS (2 * NS_PER_S)

#define for_each_card(each, fleet)                                                                 \
	for (struct card * (each) = (fleet)->cards; (each) < (fleet)->cards + (fleet)->card_count; \
	     (each)++)

/* Returns how many partitions of card @number are selected, or a negative errno. */
static int select_gpus(struct fleet *fleet, uint32_t number, size_t *gpus,
		       struct kfdprof_error *error)
{
	const char *selector = fleet->options->gpus;
	struct kfdprof_gpu *gpu;
	int count = 0;

	for (size_t i = 0; (gpu = kfdprof_gpu_at(fleet->handle, i)); i++) {
		int selected = selector ? kfdprof_gpu_matches(gpu, selector, error) : 1;

		if (selected < 0)
			return selected;
		if (selected && kfdprof_gpu_info(gpu)->card == number) {
			ledger_watch(fleet->ledger, i, kfdprof_gpu_info(gpu));
			gpus[count++] = i;
		}
	}
	return count;
}

static int list_cards(struct fleet *fleet, struct kfdprof_error *error)
{
	size_t most = kfdprof_gpu_count(fleet->handle), *next;

	fleet->cards = monitor_allocate(most, sizeof(*fleet->cards));
	fleet->gpus = next = monitor_allocate(most, sizeof(*fleet->gpus));
	fleet->polled = monitor_allocate(most + 1, sizeof(*fleet->polled));
	fleet->news = monitor_allocate(1, news_size(fleet->options->names.count));
	ledger_expect_gpus(fleet->ledger, most);
	for (uint32_t number = 0; number < most; number++) {
		int count = select_gpus(fleet, number, next, error);

		if (count < 0)
			return count;
		if (count)
			fleet->cards[fleet->card_count++] =
				(struct card){ .gpus = next, .gpu_count = count, .socket = -1 };
		next += count;
	}
	if (fleet->card_count)
		return 0;
	return most ? failure(error, -ENODEV, "no GPU matches '%s'", fleet->options->gpus)
		    : failure(error, -ENODEV, "this machine has no GPU");
}

int fleet_open(struct fleet *fleet, const struct monitor_options *options, struct ledger *ledger,
	       struct kfdprof_error *error)
{
	int err;

	*fleet = (struct fleet){ .options = options, .ledger = ledger };
	err = kfdprof_open(NULL, &fleet->handle, error) ?: list_cards(fleet, error);
	if (err)
		fleet_close(fleet);
	return err;
}

static void enter(struct card *card, enum card_state state, uint64_t patience_ns)
{
	card->state = state;
	card->due = patience_ns == NEVER ? NEVER : monotonic_ns() + patience_ns;
}

/* Longer than a worker's own time-outs can add up to. */
static uint64_t longest_silence(const struct fleet *fleet, const struct card *card)
{
	const struct kfdprof_meter_opts *meter = &fleet->options->meter;

	return 2 * NS_PER_MS * (meter->wait_ms + card->gpu_count * meter->timeout_ms) +
	       60 * NS_PER_S;
}

static bool has_hope(const struct fleet *fleet, const struct card *card)
{
	for (size_t i = 0; i < card->gpu_count; i++)
		if (!fleet->ledger->gpus[card->gpus[i]].hopeless)
			return true;
	return false;
}

/* @cause is for the GPUs whose worker could not say why itself, or NULL. */
static void go_down(struct fleet *fleet, struct card *card, const char *cause)
{
	close_descriptor(&card->socket);
	card->socket = -1;
	for (size_t i = 0; i < card->gpu_count; i++)
		ledger_note_down(fleet->ledger, card->gpus[i], cause);
	card->backoff_ns = MIN(MAX(2 * card->backoff_ns, FIRST_BACKOFF_NS), LAST_BACKOFF_NS);
	enter(card, CARD_DOWN, fleet->closing || !has_hope(fleet, card) ? NEVER : card->backoff_ns);
}

static _Noreturn void become_worker(struct fleet *fleet, struct card *own, int socket)
{
	struct worker_job job = {
		.options = fleet->options,
		.handle = fleet->handle,
		.gpus = own->gpus,
		.socket = socket,
	};

	/* A worker stops when the other end of its socket closes, so nobody else may hold that. */
	for_each_card(card, fleet)
		close_descriptor(&card->socket);
	for (size_t i = 0; i < own->gpu_count; i++)
		if (!fleet->ledger->gpus[own->gpus[i]].hopeless)
			own->gpus[job.gpu_count++] = own->gpus[i];
	worker_run(&job);
	exit(EXIT_SUCCESS);
}

static void spawn(struct fleet *fleet, struct card *card)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		go_down(fleet, card, strerror(errno));
		return;
	}
	card->socket = ends[0];
	fflush(NULL);
	card->pid = fork();
	if (card->pid == 0)
		become_worker(fleet, card, ends[1]);
	if (card->pid < 0)
		go_down(fleet, card, strerror(errno));
	else
		enter(card, CARD_STARTING, longest_silence(fleet, card));
	close(ends[1]);
}

static void reap(struct fleet *fleet, struct card *card)
{
	char cause[80];
	int status = 0;

	waitpid(card->pid, &status, 0);
	if (WIFSIGNALED(status))
		snprintf(cause, sizeof(cause), "its worker ended: %s", strsignal(WTERMSIG(status)));
	else
		snprintf(cause, sizeof(cause), "its worker exited with %d", WEXITSTATUS(status));
	go_down(fleet, card,
		status && !(fleet->closing && card->state == CARD_KILLED) ? cause : NULL);
}

static void hear(struct fleet *fleet, struct card *card)
{
	struct news *news = fleet->news;

	if (recv(card->socket, news, news_size(fleet->options->names.count), 0) <= 0) {
		reap(fleet, card);
	} else if (news->kind != NEWS_DONE) {
		ledger_note(fleet->ledger, news);
		if (news->kind == NEWS_SAMPLE)
			card->backoff_ns = 0;
	} else if (card->state < CARD_ENDING) {
		enter(card, CARD_IDLE, NEVER);
	}
}

static void lose_patience(struct fleet *fleet, struct card *card)
{
	if (card->state == CARD_DOWN) {
		spawn(fleet, card);
	} else if (card->state == CARD_KILLED) {
		go_down(fleet, card, "its worker is stuck in the kernel");
		card->due = NEVER;
	} else {
		kill(card->pid, SIGKILL);
		enter(card, CARD_KILLED, KILLED_NS);
	}
}

bool fleet_wait(struct fleet *fleet, uint64_t deadline, int fd)
{
	struct pollfd *polled = fleet->polled;

	for (size_t i = 0; i < fleet->card_count; i++) {
		polled[i] = (struct pollfd){ .fd = fleet->cards[i].socket, .events = POLLIN };
		deadline = MIN(deadline, fleet->cards[i].due);
	}
	polled[fleet->card_count] = (struct pollfd){ .fd = fd, .events = POLLIN };
	if (poll(polled, fleet->card_count + 1, ms_until(deadline)) < 0 && errno != EINTR)
		err(EXIT_FAILURE, "cannot wait");
	for_each_card(card, fleet) {
		if (polled[card - fleet->cards].revents)
			hear(fleet, card);
		else if (monotonic_ns() >= card->due)
			lose_patience(fleet, card);
	}
	return polled[fleet->card_count].revents;
}

void fleet_order_sample(struct fleet *fleet, uint64_t deadline)
{
	for_each_card(card, fleet) {
		if (card->state == CARD_SAMPLING)
			card->state = CARD_LATE;
		/* If the worker has gone, the next wait finds that out. */
		if (card->state == CARD_IDLE) {
			send(card->socket, &deadline, sizeof(deadline), MSG_NOSIGNAL);
			enter(card, CARD_SAMPLING,
			      fleet->options->interval_ns + longest_silence(fleet, card));
		}
	}
}

bool fleet_has(const struct fleet *fleet, enum card_state state)
{
	for_each_card(card, fleet)
		if (card->state == state)
			return true;
	return false;
}

bool fleet_has_hope(const struct fleet *fleet)
{
	for_each_card(card, fleet)
		if (card->state != CARD_DOWN || card->due != NEVER)
			return true;
	return false;
}

void fleet_close(struct fleet *fleet)
{
	fleet->closing = true;
	for_each_card(card, fleet) {
		if (card->state == CARD_DOWN) {
			card->due = NEVER;
		} else if (card->state != CARD_KILLED) {
			/* One that is starting may be waiting for another collector, and deaf. */
			enter(card, CARD_ENDING,
			      card->state == CARD_STARTING ? KILLED_NS : ENDING_NS);
			shutdown(card->socket, SHUT_WR);
		}
	}
	while (fleet_has_hope(fleet))
		fleet_wait(fleet, NEVER, -1);
	ledger_expect_gpus(fleet->ledger, 0);
	free(fleet->news);
	free(fleet->polled);
	free(fleet->gpus);
	free(fleet->cards);
	kfdprof_close(fleet->handle);
}
