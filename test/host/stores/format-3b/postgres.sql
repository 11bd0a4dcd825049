SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA format_3b;

CREATE SCHEMA format_3b_queue;

CREATE TYPE format_3b_queue.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);

CREATE FUNCTION format_3b.tally() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
  DECLARE
    is_answered integer :=
      (new.status = 'done' AND new.skipped IS NULL AND EXISTS (SELECT FROM "format_3b".sent WHERE run_id = new.id))::int;
    more_failed integer := (new.status IS NOT DISTINCT FROM 'failed')::int - (old.status = 'failed')::int;
  BEGIN
    INSERT INTO "format_3b".tallies AS t
      SELECT -1, pg_backend_pid() % 16, 0, 0, more_failed, 0 WHERE more_failed <> 0
      UNION ALL
      SELECT floor(new.finished_at / 3600000), pg_backend_pid() % 16, is_answered, (new.status = 'done')::int - is_answered,
        (new.status = 'failed')::int, is_answered * (new.finished_at - new.created_at)
      WHERE old.finished_at IS NULL AND new.finished_at >= 0
      UNION ALL
      SELECT floor(old.finished_at / 3600000), pg_backend_pid() % 16, 0, 0, -1, 0
      WHERE old.finished_at >= 0 AND new.status = 'queued'
    ON CONFLICT (hour, shard) DO UPDATE SET answered = t.answered + excluded.answered,
      skipped = t.skipped + excluded.skipped, failed = t.failed + excluded.failed, total_ms = t.total_ms + excluded.total_ms;
    RETURN NULL;
  END $$;

CREATE FUNCTION format_3b_queue.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN

      WITH q as (
        INSERT INTO format_3b_queue.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          format_3b_queue.job_now(),
          format_3b_queue.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE format_3b_queue.%I (LIKE format_3b_queue.job INCLUDING DEFAULTS)', tablename);

      EXECUTE format_3b_queue.job_table_format($cmd$ALTER TABLE format_3b_queue.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$ALTER TABLE format_3b_queue.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES format_3b_queue.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$ALTER TABLE format_3b_queue.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES format_3b_queue.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i11 ON format_3b_queue.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON format_3b_queue.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i7 ON format_3b_queue.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i9 ON format_3b_queue.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i12 ON format_3b_queue.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON format_3b_queue.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i14 ON format_3b_queue.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i15 ON format_3b_queue.job (name, created_on)$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i16 ON format_3b_queue.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i17 ON format_3b_queue.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON format_3b_queue.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON format_3b_queue.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON format_3b_queue.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON format_3b_queue.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON format_3b_queue.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE format_3b_queue.job_table_format($cmd$CREATE INDEX job_i10 ON format_3b_queue.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE format_3b_queue.job_table_format($cmd$ALTER TABLE format_3b_queue.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE format_3b_queue.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE format_3b_queue.job ATTACH PARTITION format_3b_queue.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;

CREATE FUNCTION format_3b_queue.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM format_3b_queue.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS format_3b_queue.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM format_3b_queue.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM format_3b_queue.queue WHERE name = queue_name;
    END;
    $$;

CREATE FUNCTION format_3b_queue.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;

CREATE FUNCTION format_3b_queue.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;

CREATE FUNCTION format_3b_queue.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM format_3b_queue.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE format_3b_queue.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE format_3b_queue.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM format_3b_queue.queue WHERE partition = true
      LOOP
        EXECUTE format_3b_queue.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;

CREATE FUNCTION format_3b_queue.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM format_3b_queue.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO format_3b_queue.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          format_3b_queue.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO format_3b_queue.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        format_3b_queue.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        format_3b_queue.job_table_format(command, queue.table_name)
      FROM format_3b_queue.queue
      WHERE partition = true;
    END;
    $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE format_3b.approvals (
    id text NOT NULL,
    run_id text NOT NULL COLLATE pg_catalog."C",
    expires_at double precision NOT NULL,
    data text NOT NULL,
    decision text,
    decided_at double precision
);

CREATE TABLE format_3b.chatlane_version (
    version integer
);

CREATE TABLE format_3b.files (
    ref text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);

CREATE TABLE format_3b.journal (
    run_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL,
    value text NOT NULL
);

CREATE TABLE format_3b.keyed_values (
    id text NOT NULL COLLATE pg_catalog."C",
    json text NOT NULL,
    expires_at double precision,
    subject bigint
);

CREATE TABLE format_3b.pauses (
    address_key bigint NOT NULL,
    ends_at double precision NOT NULL,
    data text NOT NULL
);

CREATE TABLE format_3b.rounds (
    agent text NOT NULL,
    round double precision NOT NULL
);

CREATE TABLE format_3b.runs (
    id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    agent text NOT NULL,
    lane text NOT NULL COLLATE pg_catalog."C",
    max_runs double precision NOT NULL,
    slot integer DEFAULT 0 NOT NULL,
    job_id uuid,
    lease integer DEFAULT '-1'::integer NOT NULL,
    status text DEFAULT 'queued'::text NOT NULL,
    due_at double precision,
    attempts integer DEFAULT 0 NOT NULL,
    claims integer DEFAULT 0 NOT NULL,
    error text,
    created_at double precision NOT NULL,
    finished_at double precision,
    request text NOT NULL,
    skipped text,
    cancelled boolean DEFAULT false NOT NULL,
    author_key bigint,
    address_key bigint,
    timeline text,
    turn_so_far text,
    in_outage integer DEFAULT 0 NOT NULL,
    started_at double precision,
    round double precision DEFAULT 0 NOT NULL
);

ALTER TABLE format_3b.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_3b.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE format_3b.sent (
    seq bigint NOT NULL,
    run_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL,
    address_key bigint NOT NULL,
    post_key bigint,
    after_seq bigint NOT NULL,
    sent_at double precision NOT NULL,
    data text NOT NULL
);

ALTER TABLE format_3b.sent ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_3b.sent_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE format_3b.tallies (
    hour integer NOT NULL,
    shard integer NOT NULL,
    answered integer,
    skipped integer,
    failed integer,
    total_ms double precision
);

CREATE TABLE format_3b.turns (
    conversation text NOT NULL,
    seq bigint NOT NULL,
    data text NOT NULL,
    adapter text,
    author_key bigint
);

ALTER TABLE format_3b.turns ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_3b.turns_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE format_3b_queue.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);

CREATE TABLE format_3b_queue.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);

CREATE TABLE format_3b_queue.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state format_3b_queue.job_state DEFAULT 'created'::format_3b_queue.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);

CREATE TABLE format_3b_queue.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state format_3b_queue.job_state DEFAULT 'created'::format_3b_queue.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);

CREATE TABLE format_3b_queue.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);

CREATE TABLE format_3b_queue.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name))
);

CREATE TABLE format_3b_queue.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);

CREATE TABLE format_3b_queue.queue_stats_20270101 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE format_3b_queue.queue_stats_20270102 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE format_3b_queue.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);

CREATE TABLE format_3b_queue.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE format_3b_queue.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);

CREATE TABLE format_3b_queue.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY format_3b_queue.job ATTACH PARTITION format_3b_queue.job_common DEFAULT;

ALTER TABLE ONLY format_3b_queue.queue_stats ATTACH PARTITION format_3b_queue.queue_stats_20270101 FOR VALUES FROM ('2027-01-01 00:00:00+00') TO ('2027-01-02 00:00:00+00');

ALTER TABLE ONLY format_3b_queue.queue_stats ATTACH PARTITION format_3b_queue.queue_stats_20270102 FOR VALUES FROM ('2027-01-02 00:00:00+00') TO ('2027-01-03 00:00:00+00');

INSERT INTO format_3b.approvals VALUES ('17cf73940c5c496f35cda43836bdc3f3', '6538ac34b2616610356817f79d477226', 1893542400000, '{"id":"17cf73940c5c496f35cda43836bdc3f3","runId":"6538ac34b2616610356817f79d477226","askedAt":1893456000000,"expiresAt":1893542400000,"agent":"single","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtdGVsbCJd","author":{"id":"id-Ada","name":"Ada"},"question":{"title":"Approval needed","body":"Agent \"single\" wants to write to another chat.","arguments":{"channel":"chat","to":{"adapter":"test","threadId":"test:direct-friend"},"body":"Psst."}},"askedInSource":false}', NULL, NULL);
INSERT INTO format_3b.approvals VALUES ('08eaab983de670e174e58525e2ae15d1', '4c1512dbf996b42fa27132831c6e72bf', 1893456000001, '{"id":"08eaab983de670e174e58525e2ae15d1","runId":"4c1512dbf996b42fa27132831c6e72bf","askedAt":1893456000000,"expiresAt":1893456000001,"agent":"single","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtaW5zaXN0Il0","author":{"id":"id-Ada","name":"Ada"},"question":{"body":"Quick?"},"askedInSource":true}', '{"status":"expired","at":1893456000001}', 1893456000001);
INSERT INTO format_3b.approvals VALUES ('4d8708ae6165cbb5d4cab06079e0098e', '3055b5d3bde848b70c32032c2a1f7bbf', 1893459600010, '{"id":"4d8708ae6165cbb5d4cab06079e0098e","runId":"3055b5d3bde848b70c32032c2a1f7bbf","askedAt":1893456000010,"expiresAt":1893459600010,"agent":"single","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","author":{"id":"id-Ada","name":"Ada"},"question":{"body":"Buy tea?"},"askedInSource":true}', '{"status":"approved","by":{"id":"id-Dinah","name":"Dinah"},"at":1893456000010}', 1893456000010);

INSERT INTO format_3b.chatlane_version VALUES (3);

INSERT INTO format_3b.journal VALUES ('d790465dec729e4774d58a7e2cb17592', '"sent:d790465dec729e4774d58a7e2cb17592:1"', 'true');
INSERT INTO format_3b.journal VALUES ('d790465dec729e4774d58a7e2cb17592', '"said:d790465dec729e4774d58a7e2cb17592:1"', '{"content":{"body":"The second take."},"revision":1}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"sent:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1"', 'true');
INSERT INTO format_3b.journal VALUES ('d790465dec729e4774d58a7e2cb17592', '"shown:d790465dec729e4774d58a7e2cb17592:1"', '{"ids":["post-2"],"parts":[{"id":"post-2","send":"d790465dec729e4774d58a7e2cb17592:1~1","key":"d790465dec729e4774d58a7e2cb17592:1~1","digest":"OOnZAYkqzbc/Vy7W6Mu5ic36D+o="}],"channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcmV3b3JkIl0"}');
INSERT INTO format_3b.journal VALUES ('d790465dec729e4774d58a7e2cb17592', '"sent:d790465dec729e4774d58a7e2cb17592:1~1"', 'true');
INSERT INTO format_3b.journal VALUES ('d790465dec729e4774d58a7e2cb17592', '"tries"', '{"round":2,"waived":0}');
INSERT INTO format_3b.journal VALUES ('7edc8b531cad7613c660162a150835be', '"shown:7edc8b531cad7613c660162a150835be:1"', '{"ids":["post-3"],"parts":[{"id":"post-3"}],"channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYnJlYWsiXQ"}');
INSERT INTO format_3b.journal VALUES ('7edc8b531cad7613c660162a150835be', '"tries"', '{"round":1,"waived":0}');
INSERT INTO format_3b.journal VALUES ('7edc8b531cad7613c660162a150835be', '"half-reply"', '{"position":"7edc8b531cad7613c660162a150835be:1","text":"A start"}');
INSERT INTO format_3b.journal VALUES ('6538ac34b2616610356817f79d477226', '"notice:6538ac34b2616610356817f79d477226:1:leave"', '["post-4"]');
INSERT INTO format_3b.journal VALUES ('6538ac34b2616610356817f79d477226', '"sent:6538ac34b2616610356817f79d477226:1:leave"', 'true');
INSERT INTO format_3b.journal VALUES ('6538ac34b2616610356817f79d477226', '"sent:6538ac34b2616610356817f79d477226:1:leave:awaiting"', 'true');
INSERT INTO format_3b.journal VALUES ('4c1512dbf996b42fa27132831c6e72bf', '"notice:4c1512dbf996b42fa27132831c6e72bf:1"', '["post-6"]');
INSERT INTO format_3b.journal VALUES ('4c1512dbf996b42fa27132831c6e72bf', '"sent:4c1512dbf996b42fa27132831c6e72bf:1"', 'true');
INSERT INTO format_3b.journal VALUES ('4c1512dbf996b42fa27132831c6e72bf', '"sent:4c1512dbf996b42fa27132831c6e72bf:1:verdict"', 'true');
INSERT INTO format_3b.journal VALUES ('4c1512dbf996b42fa27132831c6e72bf', '"expired:4c1512dbf996b42fa27132831c6e72bf:1"', '0');
INSERT INTO format_3b.journal VALUES ('4c1512dbf996b42fa27132831c6e72bf', '"tries"', '{"round":1,"waived":0}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"said:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1"', '{"content":{"body":"Owed draft."},"revision":0}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"owed:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\""', '[{"position":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","reply":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","content":{"body":"Owed draft."}},{"position":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2","reply":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","content":{"body":"Owed final."}},{"position":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":3","reply":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":3","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","content":{"body":"Owed extra."}}]');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"shown:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":3"', '{"ids":[],"parts":[],"channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0"}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\""', '{"said":[["ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","Owed draft."],["ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","Owed final."],["ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":3","Owed extra."]]}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"edited:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1"', 'true');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"said:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2"', '{"content":{"body":"Owed final."},"revision":0}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"sent:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2"', 'true');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"shown:ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1"', '{"ids":["post-7"],"parts":[{"id":"post-7","send":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2","key":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2","digest":"5jOXqAgbm//fyHrpZQ1dmizEgoY="}],"channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0"}');
INSERT INTO format_3b.journal VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"tries"', '{"round":2,"waived":0}');
INSERT INTO format_3b.journal VALUES ('3055b5d3bde848b70c32032c2a1f7bbf', '"notice:3055b5d3bde848b70c32032c2a1f7bbf:1"', '["post-8"]');
INSERT INTO format_3b.journal VALUES ('3055b5d3bde848b70c32032c2a1f7bbf', '"sent:3055b5d3bde848b70c32032c2a1f7bbf:1"', 'true');

INSERT INTO format_3b.keyed_values VALUES ('41Ad_TvpOsT2cSNCIlKNQRvNlK2SyIMLptRAnH92mr4', '{"approvalId":"17cf73940c5c496f35cda43836bdc3f3","channelId":"test:direct-owner"}', 1894752000000, NULL);
INSERT INTO format_3b.keyed_values VALUES ('MUv0adqxr4vA38ZToUCL-tK7u63fInKm6-tFaZWua-s', '{"approvalId":"17cf73940c5c496f35cda43836bdc3f3","channelId":"test:direct-owner","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3duZXIiXQ","ids":["post-4"]}', 1894752000000, NULL);
INSERT INTO format_3b.keyed_values VALUES ('tA5Q-rqCwveo7T7-Biz5m1bzuAMQPMKcT0UGAECLw78', '{"approvalId":"08eaab983de670e174e58525e2ae15d1","channelId":"test:direct-insist"}', 1894665600001, NULL);
INSERT INTO format_3b.keyed_values VALUES ('UL28rlTVCVd4XPJoibS2ZuLfOvgANU4pB_ZtDkOxwzc', '{"approvalId":"4d8708ae6165cbb5d4cab06079e0098e","channelId":"test:direct-lane"}', 1894669200010, NULL);
INSERT INTO format_3b.keyed_values VALUES ('ghI-NcRkBC2mlqnxkUo4xoO_dEt4Jg7L_MeY9xAEEz4', '{"approvalId":"4d8708ae6165cbb5d4cab06079e0098e","channelId":"test:direct-lane","channel":"chat","ids":["post-8"]}', 1894669200010, NULL);

INSERT INTO format_3b.rounds VALUES ('pair', 2);
INSERT INTO format_3b.rounds VALUES ('single', 10);

INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('b35a80e2d8df3fd75cd68692aa346e98', 1, 'single', '1c914f2525a52bf156e4eee355ea9b1b', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-amend","channelId":"test:direct-amend","message":{"id":"direct-amend/note typo","text":"note typo","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYW1lbmQiXQ","idempotencyKey":"74aff408857085b5ed16986048b5eea0421bdd0437a8cefa4737626ff626fd69","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYW1lbmQiXQ","maxRuns":1}}', NULL, false, -97555985007259, 101794396172322, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"b35a80e2d8df3fd75cd68692aa346e98:1","type":"send","text":"Noted typo."}]', NULL, 0, 1893456000000, 1);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('312f00ef4d60e7e9b4fceb4016683d8f', 2, 'single', '1c914f2525a52bf156e4eee355ea9b1b', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"single","channel":"chat","subscriptionId":"trigger","triggered":true,"about":{"id":"id-Ada"},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYW1lbmQiXQ","idempotencyKey":"143988d4b04ffac4dac4b7dfc3248863af5d075054204153847ab14750fac823","taint":[],"input":{"adapter":"test","threadId":"test:direct-amend","event":"direct","channelId":"test:direct-amend","message":{"id":"","text":"amend post-1","author":{"id":"\u0001trigger","name":"(trigger)"}}},"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYW1lbmQiXQ","maxRuns":1}}', NULL, false, -96910387034071, 101794396172322, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"312f00ef4d60e7e9b4fceb4016683d8f:1","type":"send","text":"Amended once."}]', NULL, 0, 1893456000000, 2);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('d790465dec729e4774d58a7e2cb17592', 3, 'single', '15b7ed3347652d5c776f57d2a6b4543e', 1, 0, NULL, 0, 'failed', NULL, 1, 0, '"Error: Broken."', 1893456000000, 1893456000000, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-reword","channelId":"test:direct-reword","message":{"id":"direct-reword/reword","text":"reword","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcmV3b3JkIl0","idempotencyKey":"17f1ec1b8cf36da4e55332921fe942af2ad71c0d61a83d70412edf86d4b1db45","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcmV3b3JkIl0","maxRuns":1}}', NULL, false, -97555985007259, 3232766335006, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"d790465dec729e4774d58a7e2cb17592:1","type":"send","text":"The first take."},{"at":1893456000000,"type":"error","error":"Error: Broken."},{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"d790465dec729e4774d58a7e2cb17592:1~1","type":"send","text":"The second take."},{"at":1893456000000,"type":"error","error":"Error: Broken."}]', NULL, 0, 1893456000000, 3);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('7edc8b531cad7613c660162a150835be', 4, 'single', 'a38d80ba8b8cd4b045e47f3bbf33b140', 1, 0, NULL, 0, 'failed', NULL, 1, 0, '"Error: Broken."', 1893456000000, 1893456000000, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-break","channelId":"test:direct-break","message":{"id":"direct-break/break","text":"break","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYnJlYWsiXQ","idempotencyKey":"6d8d9e1972123325989989ee6bbdf6955c535d0a64f5a277549d6261b2f82441","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYnJlYWsiXQ","maxRuns":1}}', NULL, false, -97555985007259, 80185096188312, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"type":"error","error":"Error: Broken."}]', NULL, 0, 1893456000000, 4);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('6538ac34b2616610356817f79d477226', 5, 'single', 'de695db984aa83339ba9e5b1994f5c80', 1, 0, NULL, 0, 'waiting', 1893542400000, 0, 0, NULL, 1893456000000, NULL, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-tell","channelId":"test:direct-tell","message":{"id":"direct-tell/tell direct-friend","text":"tell direct-friend","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtdGVsbCJd","idempotencyKey":"7ed4f06ec1acdacfbfa90ced4fe5a25ba7b839c10bd80ed74dfe200689beacf6","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtdGVsbCJd","maxRuns":1}}', NULL, false, -97555985007259, 93791960309243, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"asked:17cf73940c5c496f35cda43836bdc3f3","type":"approval","approvalId":"17cf73940c5c496f35cda43836bdc3f3","text":"Agent \"single\" wants to write to another chat."}]', NULL, 0, 1893456000000, 5);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('4c1512dbf996b42fa27132831c6e72bf', 6, 'single', '2de57d09d06aeb7a64ea27ff1cb68e04', 1, 0, NULL, 0, 'failed', NULL, 1, 0, '"Error: Too late."', 1893456000000, 1893456000010, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-insist","channelId":"test:direct-insist","message":{"id":"direct-insist/insist","text":"insist","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtaW5zaXN0Il0","idempotencyKey":"a04a68fe6d0ceb70417df18e8a5d999eba41f91ea3f144a4b93167324897252e","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtaW5zaXN0Il0","maxRuns":1}}', NULL, false, -97555985007259, 2903644228510, '[{"at":1893456000000,"type":"attempt","number":1},{"at":1893456000000,"key":"asked:08eaab983de670e174e58525e2ae15d1","type":"approval","approvalId":"08eaab983de670e174e58525e2ae15d1","text":"Quick?"},{"at":1893456000001,"key":"decided:08eaab983de670e174e58525e2ae15d1","type":"decision","approvalId":"08eaab983de670e174e58525e2ae15d1","status":"expired"},{"at":1893456000010,"type":"attempt","number":1},{"at":1893456000010,"type":"error","error":"Error: Too late."}]', NULL, 0, 1893456000010, 6);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('8dc379e56768d0971997aa9c46bf3b2d', 9, 'single', 'c07e9f39d3b9f9658144eac1ad644d9c', 1, 0, '61c7dad1-5fd4-42a7-8521-ac680cf2ddd0', 0, 'running', NULL, 0, 1, NULL, 1893456000010, NULL, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-lane","channelId":"test:direct-lane","message":{"id":"direct-lane/hang lane","text":"hang lane","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","idempotencyKey":"cd1dae8576b07b767ebf6e8e48afd7742633b1fe0f97fe46887bae9b4a4c03ec","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","maxRuns":1}}', NULL, false, -97555985007259, 107305686413175, NULL, NULL, 0, 1893456000010, 9);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('ddbf3bd2dcf03fa21ecd3d42b3f65d39', 7, 'single', '2ccca561564ef0163c59fb5314f820e6', 1, 0, NULL, 0, 'failed', NULL, 1, 0, '"ChatError: Channel \"chat\", adapter \"test\": a send failed, since the bot may not post in that chat. Check that it is a member, has the right to, and is not blocked."', 1893456000010, 1893456000010, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-owe","channelId":"test:direct-owe","message":{"id":"direct-owe/owe","text":"owe","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","idempotencyKey":"8aa42404ae88210bf6dc276cc33e29efd0e6d537df5fbca228bedfbe0ded7b62","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","maxRuns":1}}', NULL, false, -97555985007259, -51567574631252, '[{"at":1893456000010,"type":"attempt","number":1},{"at":1893456000010,"type":"error","error":"ChatError: Channel \"chat\", adapter \"test\": a send failed, since the bot may not post in that chat. Check that it is a member, has the right to, and is not blocked."},{"at":1893456000010,"type":"attempt","number":1},{"at":1893456000010,"key":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1","type":"send","text":"Owed draft."},{"at":1893456000010,"key":"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":2","type":"send","text":"Owed final."},{"at":1893456000010,"type":"error","error":"ChatError: Channel \"chat\", adapter \"test\": a send failed, since the bot may not post in that chat. Check that it is a member, has the right to, and is not blocked."}]', NULL, 0, 1893456000010, 7);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('3a852766f7fd3f3a4ddbf17c4de70631', 10, 'single', 'c07e9f39d3b9f9658144eac1ad644d9c', 1, 0, '95fc56a0-5922-466d-943e-fd23ccf93bee', -1, 'queued', NULL, 0, 0, NULL, 1893456000010, NULL, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-lane","channelId":"test:direct-lane","message":{"id":"direct-lane/note last","text":"note last","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","idempotencyKey":"60fd022510da31a5235dc14819937039bee2245da37749ea9ff526a490f58c05","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","maxRuns":1}}', NULL, false, -97555985007259, 107305686413175, NULL, NULL, 0, NULL, 10);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('3055b5d3bde848b70c32032c2a1f7bbf', 8, 'single', 'c07e9f39d3b9f9658144eac1ad644d9c', 1, 0, 'b32280e5-eb9b-4e24-be0f-3f7f3dcf9515', -1, 'queued', NULL, 0, 0, NULL, 1893456000010, NULL, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-lane","channelId":"test:direct-lane","message":{"id":"direct-lane/ask tea","text":"ask tea","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","idempotencyKey":"17b5def36fd773b9fae4c7d704e9bbc10fb787782a0b44d0c2b28cab1a59d108","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","maxRuns":1}}', NULL, false, -97555985007259, 107305686413175, '[{"at":1893456000010,"type":"attempt","number":1},{"at":1893456000010,"key":"asked:4d8708ae6165cbb5d4cab06079e0098e","type":"approval","approvalId":"4d8708ae6165cbb5d4cab06079e0098e","text":"Buy tea?"}]', NULL, 0, 1893456000010, 8);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('f77df7df9863af91729c56bd8755a468', 11, 'pair', '8da85366604f7c334869af6cad2cca2e', 2, 0, 'ebb04db9-7288-4314-8011-404acaab8ea6', 0, 'running', NULL, 0, 1, NULL, 1893456000010, NULL, '{"agent":"pair","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-pair","channelId":"test:direct-pair","message":{"id":"direct-pair/hang left","text":"hang left","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","idempotencyKey":"702ad2734cb22353d56fc9ad3b0428c3fd79449f657cdb434aee2342f740e9af","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","maxRuns":2}}', NULL, false, -97555985007259, 124881353411421, NULL, NULL, 0, 1893456000010, 1);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('1204cc8c2a9ddde9659e810f2e38299f', 12, 'pair', '8da85366604f7c334869af6cad2cca2e', 2, 1, '3ccc9104-a8d9-4d80-9f96-3b187307871b', 0, 'running', NULL, 0, 1, NULL, 1893456000010, NULL, '{"agent":"pair","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-pair","channelId":"test:direct-pair","message":{"id":"direct-pair/hang right","text":"hang right","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","idempotencyKey":"0c394ec39fa2d80b734a542a3582cc0a42a23045cb9c94dff9ff206d50e5d7a0","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","maxRuns":2}}', NULL, false, -97555985007259, 124881353411421, NULL, NULL, 0, 1893456000010, 2);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('005a6b6a842141f2282c4c265d159e15', 13, 'pair', '8da85366604f7c334869af6cad2cca2e', 2, 0, 'bf099b48-d48c-4e05-8b82-add58672963e', -1, 'queued', NULL, 0, 0, NULL, 1893456000010, NULL, '{"agent":"pair","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-pair","channelId":"test:direct-pair","message":{"id":"direct-pair/hang third","text":"hang third","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","idempotencyKey":"9f7cd48589388fb7a0e75d232df15532b9970f65ec81bca4a9fda6ad64ba9420","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcGFpciJd","maxRuns":2}}', NULL, false, -97555985007259, 124881353411421, NULL, NULL, 0, NULL, 3);
INSERT INTO format_3b.runs OVERRIDING SYSTEM VALUE VALUES ('ce7415bf01922abceccf7fb1728a5581', 14, 'single', '71d6cdf5565183092dce17202469df5f', 1, 0, '2a48d3e1-6f92-46e4-8a1f-0f700ffa6bad', 0, 'running', NULL, 0, 1, NULL, 1893456000010, NULL, '{"agent":"single","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-cancel","channelId":"test:direct-cancel","message":{"id":"direct-cancel/hang cancelled","text":"hang cancelled","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtY2FuY2VsIl0","idempotencyKey":"b0f28b4b5f2dec8bb200e77d3c2c29b8ffd1963a572f25ff7ef9f95ae7ce861e","taint":["channel:chat"],"concurrency":{"key":"chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtY2FuY2VsIl0","maxRuns":1}}', NULL, true, -97555985007259, -52619727753080, NULL, NULL, 0, 1893456000010, 11);

INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (1, '312f00ef4d60e7e9b4fceb4016683d8f', '"312f00ef4d60e7e9b4fceb4016683d8f:1"', 101794396172322, -135521433465278, 1, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYW1lbmQiXQ","text":"Amended once."}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (3, 'd790465dec729e4774d58a7e2cb17592', '"d790465dec729e4774d58a7e2cb17592:1"', 3232766335006, -68230554382513, 3, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtcmV3b3JkIl0","text":"The second take."}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (5, '7edc8b531cad7613c660162a150835be', '"7edc8b531cad7613c660162a150835be:1"', 80185096188312, -29880566871755, 4, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtYnJlYWsiXQ","text":"A start"}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (6, '6538ac34b2616610356817f79d477226', '"6538ac34b2616610356817f79d477226:1:leave"', -92119284087239, 78830733596961, 5, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3duZXIiXQ","text":"Approval needed\n&#10;Agent \"single\" wants to write to another chat.\n\n```\n{\n  \"from\": {\n    \"id\": \"id-Ada\",\n    \"name\": \"Ada\"\n  },\n  \"arguments\": {\n    \"channel\": \"chat\",\n    \"to\": {\n      \"adapter\": \"test\",\n      \"threadId\": \"test:direct-friend\"\n    },\n    \"body\": \"Psst.\"\n  }\n}\n```\n\nExpires: 2030-01-02T00:00:00.000Z","format":"markdown","buttons":[{"id":"chatlane:17cf73940c5c496f35cda43836bdc3f3:y","label":"Approve"},{"id":"chatlane:17cf73940c5c496f35cda43836bdc3f3:n","label":"Deny"}]}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (7, '6538ac34b2616610356817f79d477226', '"6538ac34b2616610356817f79d477226:1:leave:awaiting"', 93791960309243, -30246370873979, 5, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtdGVsbCJd","text":"Asking the owner."}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (8, '4c1512dbf996b42fa27132831c6e72bf', '"4c1512dbf996b42fa27132831c6e72bf:1:verdict"', 2903644228510, -28230283908832, 6, 1893456000000, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtaW5zaXN0Il0","text":"Quick?\n\nFrom: Ada (id-Ada)\n\nExpired with no answer.","format":"markdown"}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (10, 'ddbf3bd2dcf03fa21ecd3d42b3f65d39', '"ddbf3bd2dcf03fa21ecd3d42b3f65d39:once:\"a \\\"#~1\\\" name\":1"', -51567574631252, -46857425179597, 7, 1893456000010, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtb3dlIl0","text":"Owed final."}');
INSERT INTO format_3b.sent OVERRIDING SYSTEM VALUE VALUES (12, '3055b5d3bde848b70c32032c2a1f7bbf', '"3055b5d3bde848b70c32032c2a1f7bbf:1"', 107305686413175, 134963869377586, 8, 1893456000010, '{"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3QtbGFuZSJd","text":"Buy tea?\n\nFrom: Ada (id-Ada)\n\nExpires: 2030-01-01T01:00:00.010Z","format":"markdown","buttons":[{"id":"chatlane:4d8708ae6165cbb5d4cab06079e0098e:y","label":"Approve"},{"id":"chatlane:4d8708ae6165cbb5d4cab06079e0098e:n","label":"Deny"}]}');

INSERT INTO format_3b.tallies VALUES (-1, 0, 0, 0, 0, 0);
INSERT INTO format_3b.tallies VALUES (525960, 13, 2, 0, 0, 0);
INSERT INTO format_3b.tallies VALUES (-1, 10, 0, 0, 2, 0);
INSERT INTO format_3b.tallies VALUES (525960, 10, 0, 0, 2, 0);
INSERT INTO format_3b.tallies VALUES (-1, 12, 0, 0, 2, 0);
INSERT INTO format_3b.tallies VALUES (525960, 12, 0, 0, 2, 0);
INSERT INTO format_3b.tallies VALUES (-1, 9, 0, 0, -1, 0);
INSERT INTO format_3b.tallies VALUES (525960, 9, 0, 0, -1, 0);
INSERT INTO format_3b.tallies VALUES (-1, 7, 0, 0, 1, 0);
INSERT INTO format_3b.tallies VALUES (525960, 7, 0, 0, 1, 0);

INSERT INTO format_3b_queue.instance VALUES ('ea456874-d798-44c6-b92f-9aac08ea073a', NULL, 'vm', 16010, '12.40.0', 'v20.20.2', 'pgboss:ea456874', 30, true, false, true, false, false, 3, 1, 1, 0, '[]', '{"cpu": null, "rss": 171458560, "cgroup": 1, "cpuLimit": 2, "heapUsed": 27401600, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273532416, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"max": 3, "adapter": "pg", "backend": "postgres", "migrate": true, "reindex": true, "schedule": false, "supervise": true, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 5, "warningRetentionDays": 365, "monitorIntervalSeconds": 1, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 1, "queueCacheIntervalSeconds": 1, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2020-01-01 06:51:51.266028+00', '2020-01-01 06:51:51.266028+00', NULL);

INSERT INTO format_3b_queue.job_common VALUES ('61c7dad1-5fd4-42a7-8521-ac680cf2ddd0', 'single', -9, '{"runId": "8dc379e56768d0971997aa9c46bf3b2d"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, 'c07e9f39d3b9f9658144eac1ad644d9c:0', NULL, NULL, NULL, '2020-01-01 06:51:51.820517+00', '2020-01-01 06:51:51.820517+00', '2020-01-01 06:51:51.823472+00', NULL, '2095-01-19 10:05:58.820517+00', NULL, NULL, 'key_strict_fifo', '2020-01-01 06:51:51.823472+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('95fc56a0-5922-466d-943e-fd23ccf93bee', 'single', -10, '{"runId": "3a852766f7fd3f3a4ddbf17c4de70631"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, 'c07e9f39d3b9f9658144eac1ad644d9c:0', NULL, NULL, NULL, '2020-01-01 06:51:51.830571+00', '2020-01-01 06:51:51.830571+00', NULL, NULL, '2095-01-19 10:05:58.830571+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('b32280e5-eb9b-4e24-be0f-3f7f3dcf9515', 'single', 0, '{"runId": "3055b5d3bde848b70c32032c2a1f7bbf"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, 'c07e9f39d3b9f9658144eac1ad644d9c:0', NULL, NULL, NULL, '2020-01-01 06:51:51.837278+00', '1970-01-01 00:00:00.000008+00', NULL, NULL, '2095-01-19 10:05:58.837278+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('ebb04db9-7288-4314-8011-404acaab8ea6', 'pair', -1, '{"runId": "f77df7df9863af91729c56bd8755a468"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '8da85366604f7c334869af6cad2cca2e:0', NULL, NULL, NULL, '2020-01-01 06:51:51.843533+00', '2020-01-01 06:51:51.843533+00', '2020-01-01 06:51:51.846841+00', NULL, '2095-01-19 10:05:58.843533+00', NULL, NULL, 'key_strict_fifo', '2020-01-01 06:51:51.846841+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('3ccc9104-a8d9-4d80-9f96-3b187307871b', 'pair', -2, '{"runId": "1204cc8c2a9ddde9659e810f2e38299f"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '8da85366604f7c334869af6cad2cca2e:1', NULL, NULL, NULL, '2020-01-01 06:51:51.85833+00', '2020-01-01 06:51:51.85833+00', '2020-01-01 06:51:51.86448+00', NULL, '2095-01-19 10:05:58.85833+00', NULL, NULL, 'key_strict_fifo', '2020-01-01 06:51:51.86448+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('bf099b48-d48c-4e05-8b82-add58672963e', 'pair', -3, '{"runId": "005a6b6a842141f2282c4c265d159e15"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, '8da85366604f7c334869af6cad2cca2e:0', NULL, NULL, NULL, '2020-01-01 06:51:51.878511+00', '2020-01-01 06:51:51.878511+00', NULL, NULL, '2095-01-19 10:05:58.878511+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_3b_queue.job_common VALUES ('2a48d3e1-6f92-46e4-8a1f-0f700ffa6bad', 'single', -11, '{"runId": "ce7415bf01922abceccf7fb1728a5581"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '71d6cdf5565183092dce17202469df5f:0', NULL, NULL, NULL, '2020-01-01 06:51:51.883864+00', '2020-01-01 06:51:51.883864+00', '2020-01-01 06:51:51.886326+00', NULL, '2095-01-19 10:05:58.883864+00', NULL, NULL, 'key_strict_fifo', '2020-01-01 06:51:51.886326+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO format_3b_queue.queue VALUES ('single', 'key_strict_fifo', 2147483647, 0, false, NULL, 86400, 2147483647, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2020-01-01 06:51:51.286812+00', '2020-01-01 06:51:51.286812+00');
INSERT INTO format_3b_queue.queue VALUES ('pair', 'key_strict_fifo', 2147483647, 0, false, NULL, 86400, 2147483647, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2020-01-01 06:51:51.303483+00', '2020-01-01 06:51:51.303483+00');

INSERT INTO format_3b_queue.version VALUES (48, NULL, '2020-01-01 06:51:51.247496+00', '2020-01-01 06:51:51.240607+00', NULL, NULL);

SELECT pg_catalog.setval('format_3b.runs_seq_seq', 14, true);

SELECT pg_catalog.setval('format_3b.sent_seq_seq', 12, true);

SELECT pg_catalog.setval('format_3b.turns_seq_seq', 1, false);

ALTER TABLE ONLY format_3b.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_3b.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (run_id, key);

ALTER TABLE ONLY format_3b.keyed_values
    ADD CONSTRAINT keyed_values_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_3b.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (address_key);

ALTER TABLE ONLY format_3b.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (agent);

ALTER TABLE ONLY format_3b.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_3b.runs
    ADD CONSTRAINT runs_seq_key UNIQUE (seq);

ALTER TABLE ONLY format_3b.sent
    ADD CONSTRAINT sent_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY format_3b.sent
    ADD CONSTRAINT sent_run_id_key_key UNIQUE (run_id, key);

ALTER TABLE ONLY format_3b.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (hour, shard);

ALTER TABLE ONLY format_3b.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (conversation, seq);

ALTER TABLE ONLY format_3b_queue.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_3b_queue.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_3b_queue.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY format_3b_queue.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY format_3b_queue.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);

ALTER TABLE ONLY format_3b_queue.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY format_3b_queue.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_3b_queue.queue_stats_20270101
    ADD CONSTRAINT queue_stats_20270101_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_3b_queue.queue_stats_20270102
    ADD CONSTRAINT queue_stats_20270102_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_3b_queue.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);

ALTER TABLE ONLY format_3b_queue.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);

ALTER TABLE ONLY format_3b_queue.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);

ALTER TABLE ONLY format_3b_queue.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);

CREATE INDEX approvals_decided ON format_3b.approvals USING btree (decided_at, id) WHERE (decided_at IS NOT NULL);

CREATE INDEX approvals_expires_at_idx ON format_3b.approvals USING btree (expires_at) WHERE (decision IS NULL);

CREATE INDEX approvals_run_id_idx ON format_3b.approvals USING btree (run_id);

CREATE INDEX files_ref_idx ON format_3b.files USING btree (ref);

CREATE INDEX files_run_id_idx ON format_3b.files USING btree (run_id);

CREATE INDEX keyed_values_expires_at_idx ON format_3b.keyed_values USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX pauses_ending ON format_3b.pauses USING btree (ends_at);

CREATE INDEX runs_address_key_seq_idx ON format_3b.runs USING btree (address_key, seq);

CREATE INDEX runs_agent_lane_idx ON format_3b.runs USING btree (agent, lane) WHERE (job_id IS NOT NULL);

CREATE INDEX runs_author_key_seq_idx ON format_3b.runs USING btree (author_key, seq);

CREATE INDEX runs_by_agent ON format_3b.runs USING btree (agent, seq);

CREATE INDEX runs_due_at_idx ON format_3b.runs USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX runs_failed_by_address ON format_3b.runs USING btree (address_key, seq) WHERE (status = 'failed'::text);

CREATE INDEX runs_failed_by_agent ON format_3b.runs USING btree (agent, seq) WHERE (status = 'failed'::text);

CREATE INDEX runs_failed_by_author ON format_3b.runs USING btree (author_key, seq) WHERE (status = 'failed'::text);

CREATE INDEX runs_failed_by_seq ON format_3b.runs USING btree (seq) WHERE (status = 'failed'::text);

CREATE INDEX runs_finished_at_idx ON format_3b.runs USING btree (finished_at) WHERE (finished_at IS NOT NULL);

CREATE INDEX runs_retrying ON format_3b.runs USING btree (due_at) WHERE ((status = 'queued'::text) AND (due_at IS NOT NULL));

CREATE INDEX runs_scheduled ON format_3b.runs USING btree (address_key) WHERE (status = 'scheduled'::text);

CREATE INDEX runs_unfinished ON format_3b.runs USING btree (author_key, agent, round) WHERE (finished_at IS NULL);

CREATE INDEX runs_waiting ON format_3b.runs USING btree (lane) WHERE (status = 'waiting'::text);

CREATE INDEX sent_address_key_after_seq_seq_idx ON format_3b.sent USING btree (address_key, after_seq, seq);

CREATE UNIQUE INDEX job_common_i1 ON format_3b_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::format_3b_queue.job_state) AND (policy = 'short'::text));

CREATE INDEX job_common_i10 ON format_3b_queue.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::format_3b_queue.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i11 ON format_3b_queue.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::format_3b_queue.job_state) AND (NOT blocked));

CREATE INDEX job_common_i12 ON format_3b_queue.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);

CREATE UNIQUE INDEX job_common_i13 ON format_3b_queue.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::format_3b_queue.job_state) AND upsert_by_key);

CREATE INDEX job_common_i14 ON format_3b_queue.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::format_3b_queue.job_state, 'retry'::format_3b_queue.job_state, 'active'::format_3b_queue.job_state, 'failed'::format_3b_queue.job_state]));

CREATE INDEX job_common_i15 ON format_3b_queue.job_common USING btree (name, created_on);

CREATE INDEX job_common_i16 ON format_3b_queue.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);

CREATE INDEX job_common_i17 ON format_3b_queue.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::format_3b_queue.job_state) AND (singleton_key IS NOT NULL));

CREATE UNIQUE INDEX job_common_i2 ON format_3b_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::format_3b_queue.job_state) AND (policy = 'singleton'::text));

CREATE UNIQUE INDEX job_common_i3 ON format_3b_queue.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::format_3b_queue.job_state) AND (policy = 'stately'::text));

CREATE UNIQUE INDEX job_common_i4 ON format_3b_queue.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::format_3b_queue.job_state) AND (singleton_on IS NOT NULL));

CREATE UNIQUE INDEX job_common_i6 ON format_3b_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::format_3b_queue.job_state) AND (policy = 'exclusive'::text));

CREATE INDEX job_common_i7 ON format_3b_queue.job_common USING btree (name, group_id) WHERE ((state = 'active'::format_3b_queue.job_state) AND (group_id IS NOT NULL));

CREATE UNIQUE INDEX job_common_i8 ON format_3b_queue.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::format_3b_queue.job_state, 'retry'::format_3b_queue.job_state, 'failed'::format_3b_queue.job_state])) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i9 ON format_3b_queue.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::format_3b_queue.job_state));

CREATE INDEX job_dep_parent_idx ON format_3b_queue.job_dependency USING btree (parent_name, parent_id);

CREATE INDEX queue_stats_i1 ON ONLY format_3b_queue.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20270101_name_captured_on_deferred_count_queued_idx ON format_3b_queue.queue_stats_20270101 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20270102_name_captured_on_deferred_count_queued_idx ON format_3b_queue.queue_stats_20270102 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX warning_i1 ON format_3b_queue.warning USING btree (created_on DESC);

ALTER INDEX format_3b_queue.job_pkey ATTACH PARTITION format_3b_queue.job_common_pkey;

ALTER INDEX format_3b_queue.queue_stats_i1 ATTACH PARTITION format_3b_queue.queue_stats_20270101_name_captured_on_deferred_count_queued_idx;

ALTER INDEX format_3b_queue.queue_stats_pkey ATTACH PARTITION format_3b_queue.queue_stats_20270101_pkey;

ALTER INDEX format_3b_queue.queue_stats_i1 ATTACH PARTITION format_3b_queue.queue_stats_20270102_name_captured_on_deferred_count_queued_idx;

ALTER INDEX format_3b_queue.queue_stats_pkey ATTACH PARTITION format_3b_queue.queue_stats_20270102_pkey;

CREATE TRIGGER tally_changed AFTER UPDATE ON format_3b.runs FOR EACH ROW WHEN (((old.finished_at IS DISTINCT FROM new.finished_at) OR ((old.status = 'failed'::text) <> (new.status = 'failed'::text)))) EXECUTE FUNCTION format_3b.tally();

CREATE TRIGGER tally_deleted AFTER DELETE ON format_3b.runs FOR EACH ROW WHEN ((old.status = 'failed'::text)) EXECUTE FUNCTION format_3b.tally();

ALTER TABLE ONLY format_3b.approvals
    ADD CONSTRAINT approvals_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_3b.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_3b.files
    ADD CONSTRAINT files_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_3b.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_3b.journal
    ADD CONSTRAINT journal_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_3b.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_3b.sent
    ADD CONSTRAINT sent_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_3b.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_3b_queue.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES format_3b_queue.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY format_3b_queue.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES format_3b_queue.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY format_3b_queue.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES format_3b_queue.queue(name);

ALTER TABLE ONLY format_3b_queue.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES format_3b_queue.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY format_3b_queue.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES format_3b_queue.queue(name) ON DELETE CASCADE;

