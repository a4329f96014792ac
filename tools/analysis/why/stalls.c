// SPDX-License-Identifier: GPL-2.0
/*
 * One pass does it all. A stall's chain is followed at the moment that it ends,
 * through the histories of all tasks. Where a limit below drops something, the
 * figures that it touches are marked as partial.
 */
#include "tools/analysis/report/profile.h"
#include "tools/analysis/state/task_pattern.h"
#include "tools/analysis/why/chain.h"

#define MAX_STALLS 10
#define MAX_ALIKE_STALLS 4
#define MIN_STALL (NS_PER_MS / 100)
#define MAX_SHARES 64
#define FEW_SHARES 3

/* These three bound the memory, whatever the number of tasks. */
#define MAX_EPISODES_IN_ALL 400000
#define MAX_STALLS_IN_ALL 50000
#define MAX_SHARES_IN_ALL 200000

/* A new task is soon renamed, perhaps to the name that is wanted. */
#define SPANS_OF_A_NEW_TASK 256

/*
 * With a thousand runnable tasks, each wait has a thousand holders. So the turns
 * that are looked at are limited to these, and one more for every two items.
 */
#define FREE_TURNS (1 << 22)

struct details {
	struct tally holders, sleeps, runs;
	struct stall *stalls[MAX_STALLS];
	__u64 nr_samples;
	__u32 nr_stalls;
	bool lacks_sleeps, lacks_holders;
};

struct ledger {
	/* Inherited from the parent, so a match on it lasts only until a rename. */
	const char *birth_name;
	const char *checked_name;
	struct details *details; /* or NULL */
	/* The holders so far, in a wait that has changed CPU. */
	struct tally waiting;
	__u32 nr_spans;
	bool is_chosen, stays_chosen;
	bool was_passed_over, waiting_is_partial;
};

struct stalls {
	struct report *report;
	const struct stalls_request *request;
	GArray *ledgers, *histories;
	size_t nr_episodes, nr_stalls, nr_shares;
	__u64 min_stall;
	__u64 turns;
};

static void free_details(struct stalls *stalls, struct ledger *ledger)
{
	struct details *details = g_steal_pointer(&ledger->details);

	if (!details)
		return;
	stalls->nr_shares -= details->holders.count + details->sleeps.count +
			     details->runs.count;
	stalls->nr_stalls -= details->nr_stalls;
	tally_clear(&details->holders);
	tally_clear(&details->sleeps);
	tally_clear(&details->runs);
	while (details->nr_stalls)
		g_free(details->stalls[--details->nr_stalls]);
	g_free(details);
}

static void *stalls_init(struct report *report)
{
	struct stalls *stalls = g_new(struct stalls, 1);

	*stalls = (struct stalls){
		.report = report,
		.request = report->extra_request,
		.ledgers = ARRAY_NEW(struct ledger),
		.histories = ARRAY_NEW(struct history),
		.min_stall = MIN_STALL,
	};
	return stalls;
}

static struct ledger *ledger_at(const struct stalls *stalls, size_t index)
{
	return ARRAY_SLOT(stalls->ledgers, struct ledger, index);
}

static struct history *history_at(const struct stalls *stalls, size_t index)
{
	return ARRAY_SLOT(stalls->histories, struct history, index);
}

static void forget_tasks(struct stalls *stalls)
{
	for (size_t i = 0; i < stalls->ledgers->len; i++) {
		free_details(stalls, ledger_at(stalls, i));
		tally_clear(&ledger_at(stalls, i)->waiting);
	}
	for (size_t i = 0; i < stalls->histories->len; i++)
		history_clear(history_at(stalls, i));
	g_free(g_array_steal(stalls->ledgers, NULL));
	g_free(g_array_steal(stalls->histories, NULL));
}

static void stalls_free(void *state)
{
	struct stalls *stalls = state;

	forget_tasks(stalls);
	g_array_unref(stalls->ledgers);
	g_array_unref(stalls->histories);
	g_free(stalls);
}

static bool has_too_many_tasks(const struct stalls *stalls)
{
	__u32 limit = stalls->request->max_tasks;

	return limit && stalls->report->replay.tracker.tasks->len > limit;
}

static void choose(const struct stalls *stalls, struct ledger *ledger,
		   const struct task *task)
{
	const struct stalls_request *request = stalls->request;
	const char *name = task->actor.name;

	if (!ledger->nr_spans && task->life.born >= stalls->report->from)
		ledger->birth_name = name;
	if (ledger->stays_chosen || name == ledger->checked_name)
		return;
	ledger->checked_name = name;
	ledger->is_chosen =
		request->all_tasks ||
		(request->tasks.count ?
			 task_patterns_match(&request->tasks, task) :
			 task->life.is_in_command);
	ledger->stays_chosen = ledger->is_chosen && name != ledger->birth_name;
}

/* NULL if the task's spans are not itemised. */
static struct details *details_of(struct stalls *stalls, struct ledger *ledger)
{
	if (!ledger->is_chosen && (!stalls->request->tasks.count ||
				   ledger->nr_spans > SPANS_OF_A_NEW_TASK)) {
		free_details(stalls, ledger);
		ledger->was_passed_over = true;
		return NULL;
	}
	if (!ledger->details) {
		ledger->details = g_new0(struct details, 1);
		ledger->details->lacks_sleeps = ledger->was_passed_over;
		ledger->details->lacks_holders = ledger->was_passed_over;
	}
	return ledger->details;
}

static void add_share(struct stalls *stalls, struct tally *tally,
		      const struct share *share)
{
	stalls->nr_shares -= tally->count;
	tally_add(tally, share,
		  stalls->nr_shares < MAX_SHARES_IN_ALL ? MAX_SHARES :
							  FEW_SHARES);
	stalls->nr_shares += tally->count;
}

static void remove_stall(struct stalls *stalls, struct details *details,
			 __u32 index)
{
	g_free(details->stalls[index]);
	details->nr_stalls--;
	stalls->nr_stalls--;
	memmove(&details->stalls[index], &details->stalls[index + 1],
		(details->nr_stalls - index) * sizeof(*details->stalls));
}

static void drop_short_stalls(struct stalls *stalls)
{
	stalls->min_stall *= 2;
	for (size_t i = 0; i < stalls->ledgers->len; i++) {
		struct details *details = ledger_at(stalls, i)->details;

		while (details && details->nr_stalls &&
		       stall_time(details->stalls[details->nr_stalls - 1]) <
			       stalls->min_stall)
			remove_stall(stalls, details, details->nr_stalls - 1);
	}
}

/* The recorded command begins as a child of ktrail that waits for the start. */
static bool is_launch(const struct stalls *stalls, const struct task_span *span)
{
	return span->is_cut && span->state == STATE_ASLEEP &&
	       span->task->actor.id ==
		       stalls->report->replay.tracker.command_pid &&
	       !strcmp(span->task->actor.name, "ktrail");
}

/* Whether @span is among the longest. If so, it makes room for it. */
static bool admits(struct stalls *stalls, struct details *details,
		   const struct task_span *span)
{
	const struct stall candidate = { .span = *span };
	__u32 nr_alike = 0, rival = details->nr_stalls - 1;
	__u64 at = stalls->request->at;

	if (at)
		return span->from <= at && at <= span->until &&
		       details->nr_stalls < MAX_STALLS;
	if (stall_time(&candidate) < stalls->min_stall ||
	    is_launch(stalls, span))
		return false;
	for (__u32 i = 0; i < details->nr_stalls; i++)
		if (stalls_are_alike(details->stalls[i], &candidate) &&
		    ++nr_alike == MAX_ALIKE_STALLS)
			rival = i;
	if (nr_alike < MAX_ALIKE_STALLS && details->nr_stalls < MAX_STALLS)
		return true;
	if (stall_time(details->stalls[rival]) >= stall_time(&candidate))
		return false;
	remove_stall(stalls, details, rival);
	return true;
}

static void offer_stall(struct stalls *stalls, struct details *details,
			const struct task_span *span, struct cause cause,
			const struct share *holder)
{
	struct stall *stall;
	__u32 place;

	if (!admits(stalls, details, span))
		return;
	stall = chain_follow(stalls->report, stalls->histories, span, cause,
			     holder);
	for (place = details->nr_stalls++;
	     place &&
	     stall_time(details->stalls[place - 1]) < stall_time(stall);
	     place--)
		details->stalls[place] = details->stalls[place - 1];
	details->stalls[place] = stall;
	if (++stalls->nr_stalls > MAX_STALLS_IN_ALL)
		drop_short_stalls(stalls);
}

static void prune_histories(struct stalls *stalls, __u64 now)
{
	for (__u64 divisor = 4096;
	     divisor && stalls->nr_episodes > MAX_EPISODES_IN_ALL / 2;
	     divisor /= 4) {
		stalls->nr_episodes = 0;
		for (size_t i = 0; i < stalls->histories->len; i++) {
			struct history *history = history_at(stalls, i);

			history_prune(history, now, divisor);
			stalls->nr_episodes += history->room;
		}
	}
}

static void remember(struct stalls *stalls, const struct task_span *span,
		     struct cause cause, __u64 held)
{
	struct history *history = history_at(stalls, span->task->index);

	stalls->nr_episodes -= history->room;
	history_add(history, span, cause, held);
	stalls->nr_episodes += history->room;
	if (stalls->nr_episodes > MAX_EPISODES_IN_ALL)
		prune_histories(stalls,
				MAX(span->until, stalls->report->replay.time));
}

/* Adds who held the CPU on which the task of @span waited last. */
static void add_holders(struct stalls *stalls, struct ledger *ledger,
			const struct task_span *span)
{
	const struct report *report = stalls->report;
	__u64 allowance = FREE_TURNS + report->replay.tracker.serial / 2;
	__u64 from = MAX(span->from, span->queued_at), known = 0;
	g_autoptr(GArray) turns = NULL;

	/* The chosen tasks keep half of the allowance for themselves. */
	if (stalls->turns < allowance / (ledger->is_chosen ? 1 : 2)) {
		turns = report_turns(report, span->cpu, from, span->until);
		stalls->turns += turns->len;
	}
	for (size_t i = 0; turns && i < turns->len; i++) {
		const struct turn *turn = &g_array_index(turns, struct turn, i);

		tally_add(&ledger->waiting,
			  &(struct share){ .actor = turn->actor,
					   .name = turn->actor->name,
					   .time = turn->until - turn->from },
			  MAX_SHARES);
		known += turn->until - turn->from;
	}
	ledger->waiting_is_partial |= from + known < span->until;
}

static void end_wait(struct stalls *stalls, struct ledger *ledger,
		     const struct task_span *span)
{
	struct details *details = details_of(stalls, ledger);
	const struct share *most = tally_largest(&ledger->waiting);
	struct share holder = most ? *most : (struct share){};

	holder.is_partial |= ledger->waiting_is_partial;
	if (details) {
		details->lacks_holders |= ledger->waiting_is_partial ||
					  ledger->waiting.has_dropped;
		for (__u32 i = 0; i < ledger->waiting.count; i++)
			add_share(stalls, &details->holders,
				  &ledger->waiting.shares[i]);
		offer_stall(stalls, details, span, (struct cause){},
			    most ? &holder : NULL);
	}
	remember(stalls, span,
		 (struct cause){ .actor = holder.actor, .name = holder.name },
		 holder.is_partial ? 0 : holder.time);
}

static void end_sleep(struct stalls *stalls, struct ledger *ledger,
		      const struct task_span *span)
{
	struct details *details = details_of(stalls, ledger);
	struct cause cause = span->is_open ?
				     (struct cause){} :
				     wakers_cause(stalls->report, span->task);

	if (details) {
		add_share(stalls, &details->sleeps,
			  &(struct share){ .actor = cause.actor,
					   .name = cause.name,
					   .call = span->call,
					   .code = span->stack ?
							   span->stack->code :
							   NULL,
					   .time = span->until - span->from,
					   .count = 1 });
		offer_stall(stalls, details, span, cause, NULL);
	}
	remember(stalls, span, cause, 0);
}

static void stalls_span(void *state, const struct task_span *span)
{
	const struct task *task = span->task;
	struct stalls *stalls = state;
	struct ledger *ledger;

	if (has_too_many_tasks(stalls)) {
		forget_tasks(stalls);
		return;
	}
	if (!task->actor.id)
		return;
	ledger = ledger_at(stalls, task->index);
	choose(stalls, ledger, task);
	ledger->nr_spans += ledger->nr_spans <= SPANS_OF_A_NEW_TASK;

	if (span->state == STATE_RUNNABLE)
		add_holders(stalls, ledger, span);
	if (span->is_migration)
		return;
	if (span->until > span->from) {
		if (span->state == STATE_RUNNABLE)
			end_wait(stalls, ledger, span);
		else if (span->state == STATE_ASLEEP)
			end_sleep(stalls, ledger, span);
		else if (span->state == STATE_RUNNING)
			remember(stalls, span, (struct cause){}, 0);
	}
	tally_clear(&ledger->waiting);
	ledger->waiting_is_partial = false;
	if (task->life.state == STATE_DEAD && !ledger->is_chosen)
		free_details(stalls, ledger);
}

static void stalls_sample(void *state, const struct item *item,
			  const struct facts *facts)
{
	struct share share = { .count = 1 };
	struct stalls *stalls = state;
	const struct stack *stack = profile_last_stack(stalls->report,
						       &share.time);
	struct details *details;
	struct ledger *ledger;

	if (!stack || !facts->task || !facts->task->actor.id ||
	    has_too_many_tasks(stalls))
		return;
	ledger = ledger_at(stalls, facts->task->index);
	choose(stalls, ledger, facts->task);
	details = details_of(stalls, ledger);
	if (!details)
		return;
	share.code = stack_running_code(&stalls->report->stacks->table, stack);
	add_share(stalls, &details->runs, &share);
	details->nr_samples++;
}

static struct handler stalls_handler(void *state, const struct event_type *type)
{
	return (struct handler){ type->role == ROLE_CPU_SAMPLE ? stalls_sample :
								 NULL,
				 state };
}

const struct analysis stalls_analysis = {
	.init = stalls_init,
	.handler_for = stalls_handler,
	.feed_span = stalls_span,
	.free = stalls_free,
};

static void finish_tally(struct tally *tally, bool is_partial)
{
	tally_sort(tally);
	for (__u32 i = 0; i < tally->count; i++)
		tally->shares[i].is_partial |= is_partial;
}

bool stalls_were_given_up(const struct report *report)
{
	return has_too_many_tasks(report_state(report, &stalls_analysis));
}

GArray *stalls_accounts(const struct report *report)
{
	static const struct details nothing;
	struct stalls *stalls = report_state(report, &stalls_analysis);
	const GPtrArray *tasks = report->replay.tracker.tasks;
	GArray *accounts = ARRAY_NEW(struct account);

	if (has_too_many_tasks(stalls))
		return accounts;
	for (size_t i = 0; i < stalls->ledgers->len; i++) {
		struct ledger *ledger = ledger_at(stalls, i);
		const struct details *details = ledger->details ?: &nothing;
		struct account account = {
			.task = tasks->pdata[i],
			.times = cpu_time_of(report, tasks->pdata[i]),
			.holders = &details->holders,
			.sleeps = &details->sleeps,
			.runs = &details->runs,
			.nr_samples = details->nr_samples,
			.stalls = details->stalls,
			.nr_stalls = details->nr_stalls,
		};

		if (!ledger->is_chosen)
			continue;
		if (ledger->details) {
			finish_tally(&ledger->details->holders,
				     details->lacks_holders);
			finish_tally(&ledger->details->sleeps,
				     details->lacks_sleeps);
			finish_tally(&ledger->details->runs,
				     ledger->was_passed_over);
		}
		g_array_append_val(accounts, account);
	}
	return accounts;
}

static int longer_first(const void *left, const void *right)
{
	__u64 a = stall_time(*(struct stall **)left);
	__u64 b = stall_time(*(struct stall **)right);

	return (a < b) - (a > b);
}

void stalls_sort(GPtrArray *stalls)
{
	g_ptr_array_sort(stalls, longer_first);
}
