export const FORMAT = 4;

/**
 * The tables of a new database. Times are milliseconds as float8, which holds them exactly.
 * Free text is kept as JSON text, whose escapes carry NUL and lone surrogates unharmed.
 *
 * `chat`, `sender` and `post` are lookup keys. `owners` and `quoted` name people, as `people.ts` explains: a row is
 * erased with each of its owners, and loses the words of those whom it quotes.
 *
 * Each driver has its own words for `$counter`, a primary key that counts up, `$id`, a text that is compared as bytes,
 * and `$bytes`.
 */
export const SCHEMA = `
  -- What was asked, and how it ended. An erased run leaves a row with no request, which turns a redelivery away.
  CREATE TABLE $schema.runs (
    seq $counter,
    id $id NOT NULL UNIQUE,
    agent text NOT NULL,
    -- Runs that share a lane start in order, max_runs at a time.
    lane $id NOT NULL,
    max_runs float8 NOT NULL,
    chat bigint,
    sender bigint,
    created_at float8 NOT NULL,
    finished_at float8,
    failed integer NOT NULL DEFAULT 0,
    attempts integer NOT NULL DEFAULT 0,
    skipped text,
    error text,
    owners text,
    quoted text,
    request text,
    timeline text
  );
  -- No index has a column that changes when a run ends well, so Postgres rewrites none then.
  CREATE INDEX runs_of_chat ON $schema.runs (chat, seq);
  CREATE INDEX runs_of_sender ON $schema.runs (sender, seq);
  CREATE INDEX runs_of_agent ON $schema.runs (agent, seq);
  CREATE INDEX runs_by_age ON $schema.runs (created_at);
  CREATE INDEX runs_failed ON $schema.runs (seq) WHERE failed = 1;

  -- The unfinished runs. lanes.ts has the states.
  CREATE TABLE $schema.queue (
    seq $counter,
    agent text NOT NULL,
    adapter text NOT NULL,
    lane $id NOT NULL,
    max_runs float8 NOT NULL,
    chat bigint,
    sender bigint,
    -- Its thread, in a direct chat.
    thread bigint NOT NULL,
    state text NOT NULL,
    rank float8,
    due_at float8,
    -- When it was last claimed, if it was since it entered its lane.
    started_at float8,
    -- How often it was claimed since an attempt last ended.
    claims integer NOT NULL DEFAULT 0,
    in_outage integer NOT NULL DEFAULT 0,
    cancelled integer NOT NULL DEFAULT 0,
    -- What a pause of its chat has made of it: 'silent', or 'goes on'.
    in_pause text,
    -- New each time that it becomes ready. Only the claim with this ticket and delivery can end it.
    ticket text,
    delivery integer NOT NULL DEFAULT -1
  );
  CREATE INDEX queue_of_lane ON $schema.queue (lane, state, seq);
  CREATE INDEX queue_ready ON $schema.queue (agent, rank, seq) WHERE state = 'ready';
  CREATE INDEX queue_due ON $schema.queue (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX queue_scheduled ON $schema.queue (chat) WHERE state = 'scheduled';

  -- Each message that a run has sent or owes. messages.ts has the fields, and runless.ts the rows with no run.
  CREATE TABLE $schema.messages (
    run bigint REFERENCES $schema.runs ON DELETE CASCADE,
    position $id NOT NULL,
    revision integer NOT NULL,
    state text NOT NULL,
    chat bigint,
    -- The transcript's sort key: the newest run when it was first shown, and a count.
    after_seq bigint NOT NULL,
    place bigint NOT NULL,
    sent_at float8 NOT NULL,
    -- A random number, new at each write, by which a reader sees that the row has changed.
    stamp integer NOT NULL DEFAULT 1,
    -- Whether another row has taken its place in the transcript.
    replaced integer NOT NULL DEFAULT 0,
    -- The platform's id of its first part, and whether there are more.
    post bigint,
    is_split integer NOT NULL,
    approval $id,
    owners text,
    progress text NOT NULL,
    target text,
    shown text,
    content text,
    UNIQUE (run, position, revision)
  );
  CREATE INDEX messages_of_chat ON $schema.messages (chat, after_seq, place);
  CREATE INDEX messages_notices ON $schema.messages (is_split, post) WHERE approval IS NOT NULL;
  CREATE INDEX messages_open ON $schema.messages (approval) WHERE state = 'open';
  CREATE UNIQUE INDEX messages_runless ON $schema.messages (position) WHERE run IS NULL;
  CREATE INDEX messages_by_age ON $schema.messages (sent_at, after_seq, position) WHERE run IS NULL;

  -- What a replay must not do again. It is deleted when its run is done.
  CREATE TABLE $schema.journal (
    run bigint NOT NULL REFERENCES $schema.runs ON DELETE CASCADE,
    kind text NOT NULL,
    position $id NOT NULL,
    quoted text,
    value text NOT NULL,
    UNIQUE (run, kind, position)
  );

  CREATE TABLE $schema.approvals (
    seq $counter,
    id $id NOT NULL UNIQUE,
    run bigint NOT NULL REFERENCES $schema.runs ON DELETE CASCADE,
    expires_at float8 NOT NULL,
    decided_at float8,
    -- Names the approver, as owners do.
    decider text,
    -- Only for a question to the run's sender: its chat.
    asked_in bigint,
    decision text,
    data text NOT NULL
  );
  CREATE INDEX approvals_by_run ON $schema.approvals (run);
  CREATE INDEX approvals_by_expiry ON $schema.approvals (expires_at, seq) WHERE decision IS NULL AND asked_in IS NULL;
  CREATE INDEX approvals_open_questions ON $schema.approvals (asked_in) WHERE asked_in IS NOT NULL AND decision IS NULL;
  CREATE INDEX approvals_by_decision ON $schema.approvals (decided_at, id) WHERE decided_at IS NOT NULL AND asked_in IS NULL;

  -- The agents' memory. It outlasts the runs.
  CREATE TABLE $schema.turns (
    seq $counter,
    conversation $id NOT NULL,
    pinned integer NOT NULL,
    thread bigint NOT NULL,
    owners text,
    quoted text,
    data text NOT NULL
  );
  CREATE INDEX turns_by_conversation ON $schema.turns (conversation, pinned, thread);

  -- Staff's words, and notes to an agent, until a run takes them into its conversation.
  CREATE TABLE $schema.pending_turns (
    seq $counter,
    agent text NOT NULL,
    chat bigint,
    address text NOT NULL,
    conversation $id,
    after_seq bigint NOT NULL,
    -- Only for a trigger's words, which go with their run: nobody may ever write in that chat.
    run bigint REFERENCES $schema.runs ON DELETE CASCADE,
    owners text,
    data text NOT NULL
  );
  CREATE INDEX pending_turns_of_run ON $schema.pending_turns (run);
  CREATE INDEX pending_turns_of_chat ON $schema.pending_turns (chat);
  CREATE INDEX pending_turns_of_conversation ON $schema.pending_turns (conversation);

  CREATE TABLE $schema.pauses (chat bigint NOT NULL UNIQUE, ends_at float8 NOT NULL, owners text, data text NOT NULL);
  CREATE INDEX pauses_by_end ON $schema.pauses (ends_at);

  -- What steps and adapters keep by key.
  CREATE TABLE $schema.keyed_values (id $id NOT NULL UNIQUE, expires_at float8, owners text, quoted text, json text NOT NULL);
  CREATE INDEX keyed_values_by_expiry ON $schema.keyed_values (expires_at) WHERE expires_at IS NOT NULL;

  -- What polling has put aside, since the platform keeps it no longer. Each bot has a list.
  CREATE TABLE $schema.updates (list $id NOT NULL, id bigint NOT NULL, owners text, json text NOT NULL, UNIQUE (list, id));

  CREATE TABLE $schema.files (
    run bigint NOT NULL REFERENCES $schema.runs ON DELETE CASCADE ON UPDATE CASCADE,
    ref $id NOT NULL,
    data $bytes NOT NULL
  );
  CREATE INDEX files_by_run ON $schema.files (run);
  CREATE INDEX files_of_ref ON $schema.files (ref);

  -- How the runs ended, by the hour, so that nothing has to count them. total_ms is of the answered ones.
  CREATE TABLE $schema.tallies (
    hour integer NOT NULL UNIQUE,
    answered integer NOT NULL,
    skipped integer NOT NULL,
    failed integer NOT NULL,
    total_ms float8 NOT NULL
  );
`;
