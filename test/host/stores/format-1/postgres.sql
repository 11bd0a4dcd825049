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

CREATE SCHEMA format_1;

CREATE SCHEMA format_1_queue;

CREATE TYPE format_1_queue.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);

CREATE FUNCTION format_1_queue.create_queue(queue_name text, options jsonb) RETURNS void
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
        INSERT INTO format_1_queue.queue (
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
          format_1_queue.job_now(),
          format_1_queue.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE format_1_queue.%I (LIKE format_1_queue.job INCLUDING DEFAULTS)', tablename);

      EXECUTE format_1_queue.job_table_format($cmd$ALTER TABLE format_1_queue.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$ALTER TABLE format_1_queue.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES format_1_queue.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$ALTER TABLE format_1_queue.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES format_1_queue.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i11 ON format_1_queue.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON format_1_queue.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i7 ON format_1_queue.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i9 ON format_1_queue.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i12 ON format_1_queue.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON format_1_queue.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i14 ON format_1_queue.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i15 ON format_1_queue.job (name, created_on)$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i16 ON format_1_queue.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i17 ON format_1_queue.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON format_1_queue.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON format_1_queue.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON format_1_queue.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON format_1_queue.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE format_1_queue.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON format_1_queue.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE format_1_queue.job_table_format($cmd$CREATE INDEX job_i10 ON format_1_queue.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE format_1_queue.job_table_format($cmd$ALTER TABLE format_1_queue.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE format_1_queue.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE format_1_queue.job ATTACH PARTITION format_1_queue.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;

CREATE FUNCTION format_1_queue.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM format_1_queue.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS format_1_queue.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM format_1_queue.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM format_1_queue.queue WHERE name = queue_name;
    END;
    $$;

CREATE FUNCTION format_1_queue.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;

CREATE FUNCTION format_1_queue.job_table_format(command text, table_name text) RETURNS text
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

CREATE FUNCTION format_1_queue.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM format_1_queue.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE format_1_queue.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE format_1_queue.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM format_1_queue.queue WHERE partition = true
      LOOP
        EXECUTE format_1_queue.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;

CREATE FUNCTION format_1_queue.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM format_1_queue.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO format_1_queue.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          format_1_queue.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO format_1_queue.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        format_1_queue.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        format_1_queue.job_table_format(command, queue.table_name)
      FROM format_1_queue.queue
      WHERE partition = true;
    END;
    $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE format_1.approvals (
    id text NOT NULL,
    run_id text NOT NULL COLLATE pg_catalog."C",
    expires_at double precision NOT NULL,
    data text NOT NULL,
    decision text
);

CREATE TABLE format_1.chatlane_version (
    version integer
);

CREATE TABLE format_1.journal (
    run_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL,
    value text NOT NULL
);

CREATE TABLE format_1.runs (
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
    request text NOT NULL
);

ALTER TABLE format_1.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_1.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE format_1.turns (
    conversation text NOT NULL,
    seq bigint NOT NULL,
    data text NOT NULL
);

ALTER TABLE format_1.turns ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_1.turns_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE format_1_queue.bam (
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

CREATE TABLE format_1_queue.instance (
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

CREATE TABLE format_1_queue.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state format_1_queue.job_state DEFAULT 'created'::format_1_queue.job_state NOT NULL,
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

CREATE TABLE format_1_queue.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state format_1_queue.job_state DEFAULT 'created'::format_1_queue.job_state NOT NULL,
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

CREATE TABLE format_1_queue.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);

CREATE TABLE format_1_queue.queue (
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

CREATE TABLE format_1_queue.queue_stats (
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

CREATE TABLE format_1_queue.queue_stats_20261226 (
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

CREATE TABLE format_1_queue.queue_stats_20261227 (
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

CREATE TABLE format_1_queue.schedule (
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

CREATE TABLE format_1_queue.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE format_1_queue.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);

CREATE TABLE format_1_queue.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY format_1_queue.job ATTACH PARTITION format_1_queue.job_common DEFAULT;

ALTER TABLE ONLY format_1_queue.queue_stats ATTACH PARTITION format_1_queue.queue_stats_20261226 FOR VALUES FROM ('2026-12-26 00:00:00+00') TO ('2026-12-27 00:00:00+00');

ALTER TABLE ONLY format_1_queue.queue_stats ATTACH PARTITION format_1_queue.queue_stats_20261227 FOR VALUES FROM ('2026-12-27 00:00:00+00') TO ('2026-12-28 00:00:00+00');

INSERT INTO format_1.approvals VALUES ('c5ed2352a5a7daa3f24fb73f14b606ee', '8189f2a4b4a0e54699d2138f193c425f', 1893542400000, '{"id":"c5ed2352a5a7daa3f24fb73f14b606ee","runId":"8189f2a4b4a0e54699d2138f193c425f","expiresAt":1893542400000,"agent":"clerk","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtc2hvcC1yZWZ1bmQiXQ","author":{"id":"id-Ada","name":"Ada"},"question":{"title":"Approval needed","body":"Agent \"clerk\" wants to use the tool \"refund\".","tool":"refund","arguments":{"number":40}}}', NULL);
INSERT INTO format_1.approvals VALUES ('4e0286c863f710aa3fb55b4706b59bfb', 'b68667bbb4f61af9a94aa6b22041e2c8', 1893542400000, '{"id":"4e0286c863f710aa3fb55b4706b59bfb","runId":"b68667bbb4f61af9a94aa6b22041e2c8","expiresAt":1893542400000,"agent":"scribe","channel":"chat","address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtYXNrIl0","author":{"id":"id-Ada","name":"Ada"},"question":{"body":"Which?","options":[{"id":"red","label":"red"},{"id":"blue","label":"blue"}]}}', NULL);

INSERT INTO format_1.chatlane_version VALUES (1);

INSERT INTO format_1.journal VALUES ('8189f2a4b4a0e54699d2138f193c425f', '"model-1"', '{"content":[{"type":"tool-call","toolCallId":"call-0","toolName":"find","input":"{\"number\":4}"}],"finishReason":{"unified":"tool-calls"},"usage":{"inputTokens":{"total":1},"outputTokens":{"total":1}},"warnings":[]}');
INSERT INTO format_1.journal VALUES ('8189f2a4b4a0e54699d2138f193c425f', '"sent:8189f2a4b4a0e54699d2138f193c425f:tool-1-find:1"', 'true');
INSERT INTO format_1.journal VALUES ('8189f2a4b4a0e54699d2138f193c425f', '"tool-1-find"', '{"output":{"find":4}}');
INSERT INTO format_1.journal VALUES ('8189f2a4b4a0e54699d2138f193c425f', '"model-2"', '{"content":[{"type":"tool-call","toolCallId":"call-0","toolName":"refund","input":"{\"number\":40}"}],"finishReason":{"unified":"tool-calls"},"usage":{"inputTokens":{"total":1},"outputTokens":{"total":1}},"warnings":[]}');
INSERT INTO format_1.journal VALUES ('8189f2a4b4a0e54699d2138f193c425f', '"sent:8189f2a4b4a0e54699d2138f193c425f:tool-2-refund:leave"', 'true');
INSERT INTO format_1.journal VALUES ('b68667bbb4f61af9a94aa6b22041e2c8', '"sent:b68667bbb4f61af9a94aa6b22041e2c8:1"', 'true');
INSERT INTO format_1.journal VALUES ('e529bc34b56765d4a44434650591631e', '"sent:e529bc34b56765d4a44434650591631e:1"', 'true');
INSERT INTO format_1.journal VALUES ('329160ef220ff61b625932d1637b0c3d', '"sent:329160ef220ff61b625932d1637b0c3d:1"', 'true');
INSERT INTO format_1.journal VALUES ('b1de160dd2e9ab8b1f93bad4c625508c', '"sent:b1de160dd2e9ab8b1f93bad4c625508c:1#part-1"', 'true');
INSERT INTO format_1.journal VALUES ('b007a430a86811483ced541bcd4df15b', '"model-1"', '{"content":[{"type":"tool-call","toolCallId":"call-0","toolName":"ship","input":"{\"number\":9}"}],"finishReason":{"unified":"tool-calls"},"usage":{"inputTokens":{"total":1},"outputTokens":{"total":1}},"warnings":[]}');
INSERT INTO format_1.journal VALUES ('b6948f5bda85af9975f5611d47911c58', '"model-1"', '{"content":[{"type":"tool-call","toolCallId":"call-0","toolName":"find","input":"{\"number\":7}"}],"finishReason":{"unified":"tool-calls"},"usage":{"inputTokens":{"total":1},"outputTokens":{"total":1}},"warnings":[]}');
INSERT INTO format_1.journal VALUES ('b007a430a86811483ced541bcd4df15b', '"sent:b007a430a86811483ced541bcd4df15b:tool-1-ship:1"', 'true');
INSERT INTO format_1.journal VALUES ('b6948f5bda85af9975f5611d47911c58', '"sent:b6948f5bda85af9975f5611d47911c58:tool-1-find:1"', 'true');
INSERT INTO format_1.journal VALUES ('b6948f5bda85af9975f5611d47911c58', '"tool-1-find"', '{"output":{"find":7}}');
INSERT INTO format_1.journal VALUES ('7e45e223de48c941a09f1a41399bea88', '"sent:7e45e223de48c941a09f1a41399bea88:1"', 'true');

INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('9f0f352fd6eb2243c4987d49eb4eda9a', 7, 'clerk', 'a16325b41cae9a82748b3dad4c7b4beb', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"mention","threadId":"test:group-shop","channelId":"test:group-shop","message":{"id":"group-shop/find 3","text":"find 3","author":{"id":"id-Bo","name":"Bo"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpncm91cC1zaG9wIl0","idempotencyKey":"c8b83cb9a60c12a94f24a42cbbd5a293a1dd4a31a175cf9c5b7ce195f1176f57","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:group-shop","audience":"group:test:group-shop","text":"find 3"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('0832a0f5ffaa7319605b5a2d6dec0c6c', 1, 'scribe', '3a99dcd2d51f780db7197b29d8175a6e', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes","channelId":"test:direct-notes","message":{"id":"direct-notes/milk","text":"milk","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMiXQ","idempotencyKey":"174e1e67be4d68d0b446cbb14134d60ef056de9208cb6d55c1ca06c3f79f340e","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes","audience":"direct:id-Ada","text":"milk"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('c6d5b54f083002a31c4ff8d6822d0f82', 4, 'scribe', '80efe509de4bb27edc6c998fdf979028', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"mention","threadId":"test:group-notes","channelId":"test:group-notes","message":{"id":"group-notes/coffee","text":"coffee","author":{"id":"id-Bo","name":"Bo"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpncm91cC1ub3RlcyJd","idempotencyKey":"7511911381cbc8ef42d9c7570c934971a743c1d3b988cce595aa638606383f55","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:group-notes","audience":"group:test:group-notes","text":"coffee"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('1b43d246332d8ee101233cf939b39663', 2, 'scribe', '3a99dcd2d51f780db7197b29d8175a6e', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes","channelId":"test:direct-notes","message":{"id":"direct-notes/Grüße, 你好 🙂 ''single'' \"double\" \\","text":"Grüße, 你好 🙂 ''single'' \"double\" \\","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMiXQ","idempotencyKey":"3a9fa58b75108884c056fd0d34794e674b579516b6ee0e21c0523be04a84cf37","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes","audience":"direct:id-Ada","text":"Grüße, 你好 🙂 ''single'' \"double\" \\"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('961cb3bd7ad690f5ac3649a10bc9cf64', 3, 'scribe', '80efe509de4bb27edc6c998fdf979028', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"mention","threadId":"test:group-notes","channelId":"test:group-notes","message":{"id":"group-notes/tea","text":"tea","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpncm91cC1ub3RlcyJd","idempotencyKey":"e6481d89ad6311cda54b252ac4097fabbfc6775f03938f937290aaa735af9fcc","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:group-notes","audience":"group:test:group-notes","text":"tea"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('0bfa422ce09f8ed7d3e7075cac9ec667', 6, 'clerk', 'a16325b41cae9a82748b3dad4c7b4beb', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"mention","threadId":"test:group-shop","channelId":"test:group-shop","message":{"id":"group-shop/find 2","text":"find 2","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpncm91cC1zaG9wIl0","idempotencyKey":"2dcf4bbb46c9efcb16360f0eb9a932800de64ca57dda82b3fd4d3f3be00fe230","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:group-shop","audience":"group:test:group-shop","text":"find 2"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('bab9de9631a842980ada264178ab68a4', 5, 'clerk', '9dfba8ac7238b6a0593ceb1a1a9995c5', 1, 0, NULL, 0, 'done', NULL, 1, 0, NULL, 1893456000000, 1893456000000, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-shop","channelId":"test:direct-shop","message":{"id":"direct-shop/find 1","text":"find 1","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtc2hvcCJd","idempotencyKey":"d10c1299e0af3dc192faf827d36fc23b19d36deed75f5ab94b8e9878f39e0060","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-shop","audience":"direct:id-Ada","text":"find 1"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('8189f2a4b4a0e54699d2138f193c425f', 8, 'clerk', '30d5240d3161814ef501e51f7db1cccf', 1, 0, NULL, 0, 'waiting', 1893542400000, 0, 0, NULL, 1893456000000, NULL, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-shop-refund","channelId":"test:direct-shop-refund","message":{"id":"direct-shop-refund/find 4, refund 40","text":"find 4, refund 40","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtc2hvcC1yZWZ1bmQiXQ","idempotencyKey":"42c46d432c1b0bac0dbe391f5edf768d43471f19f744bd238056a2dbdb29b71b","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-shop-refund","audience":"direct:id-Ada","text":"find 4, refund 40"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('b68667bbb4f61af9a94aa6b22041e2c8', 9, 'scribe', '6c84f6eb6a83abaf4360deccb5365f9c', 1, 0, NULL, 0, 'waiting', 1893542400000, 0, 0, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-ask","channelId":"test:direct-notes-ask","message":{"id":"direct-notes-ask/ask","text":"ask","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtYXNrIl0","idempotencyKey":"c93a76f31c3acab65c32c3678a793c579b7d1094e262500655703c31ede92372","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-ask","audience":"direct:id-Ada","text":"ask"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('e529bc34b56765d4a44434650591631e', 10, 'scribe', '05809f9fca3fc3e69903926a6bdce97b', 1, 0, NULL, 0, 'failed', NULL, 1, 0, '"Error: Out of ink."', 1893456000000, 1893456000000, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-broken","channelId":"test:direct-notes-broken","message":{"id":"direct-notes-broken/broken","text":"broken","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtYnJva2VuIl0","idempotencyKey":"2227a5107cfcbd9a7a489beccf8b67e65ac132cc45ee1863c3a45481e7cab36e","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-broken","audience":"direct:id-Ada","text":"broken"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('b007a430a86811483ced541bcd4df15b', 14, 'clerk', 'e8775c21b36c68c1791b7c37d43b6d59', 1, 0, '31b13dc4-7cc6-4c45-9255-51335fa0e1a5', 0, 'running', NULL, 0, 1, NULL, 1893456000000, NULL, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-shop-ship","channelId":"test:direct-shop-ship","message":{"id":"direct-shop-ship/ship 9","text":"ship 9","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtc2hvcC1zaGlwIl0","idempotencyKey":"a34b56cfc9b07fda6b904807a182fee468d268bf26a1e5fa73b121b3999ad0bc","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-shop-ship","audience":"direct:id-Ada","text":"ship 9"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('b1de160dd2e9ab8b1f93bad4c625508c', 12, 'scribe', '1005704d45ef88fdaef29ce58368e5e3', 1, 0, 'd04e5234-4294-49b9-a84a-0c90d8a91fe7', 0, 'running', NULL, 0, 1, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-long","channelId":"test:direct-notes-long","message":{"id":"direct-notes-long/long","text":"long","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtbG9uZyJd","idempotencyKey":"263432361e2259440c973fc30869b825afaf0a8e8762c694f972dd4b3c2de1de","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-long","audience":"direct:id-Ada","text":"long"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('329160ef220ff61b625932d1637b0c3d', 11, 'scribe', '2c6949f6e2114dca6bceedd821ea578f', 1, 0, '89323dc1-c0a7-4656-8ce4-eed55c49c91b', 0, 'queued', 1893456001000, 1, 0, '"Error: Try later."', 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-flaky","channelId":"test:direct-notes-flaky","message":{"id":"direct-notes-flaky/flaky","text":"flaky","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtZmxha3kiXQ","idempotencyKey":"86f51772f50f407d82d1b73a876dd9db4309c4f50381f204312da89c2b65ec2b","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-flaky","audience":"direct:id-Ada","text":"flaky"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('b6948f5bda85af9975f5611d47911c58', 13, 'clerk', '5e446ee3bd48ffb27192e7918bb92adb', 1, 0, 'f5961b29-8647-45a4-bad2-041b3ce389b0', 0, 'running', NULL, 0, 1, NULL, 1893456000000, NULL, '{"agent":"clerk","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-shop-find","channelId":"test:direct-shop-find","message":{"id":"direct-shop-find/find 7, find 8","text":"find 7, find 8","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtc2hvcC1maW5kIl0","idempotencyKey":"4e630333d9ed21060df8d0f7d013c947b19f0bfe4dcca0479637c594abda4cf0","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-shop-find","audience":"direct:id-Ada","text":"find 7, find 8"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('6e51a6ef61c94b847257139812fac10f', 16, 'scribe', '36e11e5f19e46adba0ff13f4458307f7', 1, 0, 'c6055e75-a65c-4bb9-a8a2-01c46dd7213f', -1, 'queued', NULL, 0, 0, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-queue","channelId":"test:direct-notes-queue","message":{"id":"direct-notes-queue/first","text":"first","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtcXVldWUiXQ","idempotencyKey":"0a2358741dfa61efd7fb31948d0b434a83a7b3aa59f79a1fbb199df032d01b91","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-queue","audience":"direct:id-Ada","text":"first"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('02ec1fd53a7cdfe07e250b122f3fdcb1', 17, 'scribe', '36e11e5f19e46adba0ff13f4458307f7', 1, 0, '9ef14fed-3bb5-4eb9-9a97-c7d5562b9535', -1, 'queued', NULL, 0, 0, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-queue","channelId":"test:direct-notes-queue","message":{"id":"direct-notes-queue/second","text":"second","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtcXVldWUiXQ","idempotencyKey":"fdd10d56e2a1c19989343cdd324c7b97a5da0c8d55d10e648ef34399c2c0a4cc","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-queue","audience":"direct:id-Ada","text":"second"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('0bc089b85b434dc5da48f879e7eeca9f', 18, 'scribe', '36e11e5f19e46adba0ff13f4458307f7', 1, 0, '3df8cfeb-4bc1-415c-8b58-0ade3a88ac4a', -1, 'queued', NULL, 0, 0, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-queue","channelId":"test:direct-notes-queue","message":{"id":"direct-notes-queue/third","text":"third","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtcXVldWUiXQ","idempotencyKey":"fe8bfc3148b9355828106a255a1898a746caff483acd9937c171550ff38734dd","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-queue","audience":"direct:id-Ada","text":"third"}}');
INSERT INTO format_1.runs OVERRIDING SYSTEM VALUE VALUES ('7e45e223de48c941a09f1a41399bea88', 15, 'scribe', '36e11e5f19e46adba0ff13f4458307f7', 1, 0, 'b279fd1e-c36f-4ca9-84c8-c09d6445a0b9', 0, 'running', NULL, 0, 1, NULL, 1893456000000, NULL, '{"agent":"scribe","channel":"chat","subscriptionId":"chat:direct,mention","input":{"adapter":"test","event":"direct","threadId":"test:direct-notes-queue","channelId":"test:direct-notes-queue","message":{"id":"direct-notes-queue/between emits","text":"between emits","author":{"id":"id-Ada","name":"Ada"},"sentAt":"2030-01-01T00:00:00.000Z"}},"address":"chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Qtbm90ZXMtcXVldWUiXQ","idempotencyKey":"21bbf1ef36feee60ac809e218424016cb84e31776a02d3c2cede060bd37d6538","taint":["channel:chat"],"conversation":{"account":"test","chat":"test:direct-notes-queue","audience":"direct:id-Ada","text":"between emits"}}');

INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('3a99dcd2d51f780db7197b29d8175a6e', 1, '{"messages":[{"role":"user","content":"milk"},{"role":"assistant","content":"noted: milk"}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('3a99dcd2d51f780db7197b29d8175a6e', 2, '{"messages":[{"role":"user","content":"Grüße, 你好 🙂 ''single'' \"double\" \\"},{"role":"assistant","content":"noted: Grüße, 你好 🙂 ''single'' \"double\" \\"}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('80efe509de4bb27edc6c998fdf979028', 3, '{"messages":[{"role":"user","content":"{\"from\":{\"id\":\"id-Ada\",\"name\":\"Ada\"},\"text\":\"tea\"}"},{"role":"assistant","content":"noted: tea"}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('80efe509de4bb27edc6c998fdf979028', 4, '{"messages":[{"role":"user","content":"{\"from\":{\"id\":\"id-Bo\",\"name\":\"Bo\"},\"text\":\"coffee\"}"},{"role":"assistant","content":"noted: coffee"}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('9dfba8ac7238b6a0593ceb1a1a9995c5', 5, '{"messages":[{"role":"user","content":"find 1"},{"role":"assistant","content":[{"type":"tool-call","toolCallId":"call-0","toolName":"find","input":{"number":1}}]},{"role":"tool","content":[{"type":"tool-result","toolCallId":"call-0","toolName":"find","output":{"type":"json","value":{"find":1}}}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('a16325b41cae9a82748b3dad4c7b4beb', 6, '{"messages":[{"role":"user","content":"{\"from\":{\"id\":\"id-Ada\",\"name\":\"Ada\"},\"text\":\"find 2\"}"},{"role":"assistant","content":[{"type":"tool-call","toolCallId":"call-0","toolName":"find","input":{"number":2}}]},{"role":"tool","content":[{"type":"tool-result","toolCallId":"call-0","toolName":"find","output":{"type":"json","value":{"find":2}}}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]}],"taint":["channel:chat"]}');
INSERT INTO format_1.turns OVERRIDING SYSTEM VALUE VALUES ('a16325b41cae9a82748b3dad4c7b4beb', 7, '{"messages":[{"role":"user","content":"{\"from\":{\"id\":\"id-Bo\",\"name\":\"Bo\"},\"text\":\"find 3\"}"},{"role":"assistant","content":[{"type":"tool-call","toolCallId":"call-0","toolName":"find","input":{"number":3}}]},{"role":"tool","content":[{"type":"tool-result","toolCallId":"call-0","toolName":"find","output":{"type":"json","value":{"find":3}}}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]}],"taint":["channel:chat"]}');

INSERT INTO format_1_queue.instance VALUES ('f707fee7-fdd3-4128-94f9-163da7196b1c', NULL, 'vm', 6090, '12.40.0', 'v20.20.2', 'pgboss:f707fee7', 30, true, false, true, false, false, 3, 1, 1, 0, '[]', '{"cpu": null, "rss": 151183360, "cgroup": 1, "cpuLimit": 2, "heapUsed": 39496608, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"max": 3, "adapter": "pg", "backend": "postgres", "migrate": true, "reindex": true, "schedule": false, "supervise": true, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 5, "warningRetentionDays": 365, "monitorIntervalSeconds": 1, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 1, "queueCacheIntervalSeconds": 1, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2020-12-26 07:47:14.581576+00', '2020-12-26 07:47:14.581576+00', NULL);

INSERT INTO format_1_queue.job_common VALUES ('d04e5234-4294-49b9-a84a-0c90d8a91fe7', 'scribe', 0, '{"runId": "b1de160dd2e9ab8b1f93bad4c625508c"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '1005704d45ef88fdaef29ce58368e5e3:0', NULL, NULL, NULL, '2020-12-26 07:47:15.054935+00', '2020-12-26 07:47:15.054935+00', '2020-12-26 07:47:15.061851+00', NULL, '2095-01-13 11:01:22.054935+00', NULL, NULL, 'key_strict_fifo', '2020-12-26 07:47:15.061851+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('89323dc1-c0a7-4656-8ce4-eed55c49c91b', 'scribe', 0, '{"runId": "329160ef220ff61b625932d1637b0c3d"}', 'retry', 2147483647, 0, 0, false, NULL, 86400, 604800, '2c6949f6e2114dca6bceedd821ea578f:0', NULL, NULL, NULL, '2020-12-26 07:47:16.065584+00', '2020-12-26 07:47:15.049337+00', '2020-12-26 07:47:15.055221+00', NULL, '2095-01-13 11:01:23.065584+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('31b13dc4-7cc6-4c45-9255-51335fa0e1a5', 'clerk', 0, '{"runId": "b007a430a86811483ced541bcd4df15b"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, 'e8775c21b36c68c1791b7c37d43b6d59:0', NULL, NULL, NULL, '2020-12-26 07:47:15.069725+00', '2020-12-26 07:47:15.069725+00', '2020-12-26 07:47:15.077256+00', NULL, '2095-01-13 11:01:22.069725+00', NULL, NULL, 'key_strict_fifo', '2020-12-26 07:47:15.077256+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('f5961b29-8647-45a4-bad2-041b3ce389b0', 'clerk', 0, '{"runId": "b6948f5bda85af9975f5611d47911c58"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '5e446ee3bd48ffb27192e7918bb92adb:0', NULL, NULL, NULL, '2020-12-26 07:47:15.061618+00', '2020-12-26 07:47:15.061618+00', '2020-12-26 07:47:15.077256+00', NULL, '2095-01-13 11:01:22.061618+00', NULL, NULL, 'key_strict_fifo', '2020-12-26 07:47:15.077256+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('c6055e75-a65c-4bb9-a8a2-01c46dd7213f', 'scribe', 0, '{"runId": "6e51a6ef61c94b847257139812fac10f"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, '36e11e5f19e46adba0ff13f4458307f7:0', NULL, NULL, NULL, '2020-12-26 07:47:15.092773+00', '2020-12-26 07:47:15.092773+00', NULL, NULL, '2095-01-13 11:01:22.092773+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('9ef14fed-3bb5-4eb9-9a97-c7d5562b9535', 'scribe', 0, '{"runId": "02ec1fd53a7cdfe07e250b122f3fdcb1"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, '36e11e5f19e46adba0ff13f4458307f7:0', NULL, NULL, NULL, '2020-12-26 07:47:15.103189+00', '2020-12-26 07:47:15.103189+00', NULL, NULL, '2095-01-13 11:01:22.103189+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('b279fd1e-c36f-4ca9-84c8-c09d6445a0b9', 'scribe', 0, '{"runId": "7e45e223de48c941a09f1a41399bea88"}', 'active', 2147483647, 0, 0, false, NULL, 86400, 604800, '36e11e5f19e46adba0ff13f4458307f7:0', NULL, NULL, NULL, '2020-12-26 07:47:15.081493+00', '2020-12-26 07:47:15.081493+00', '2020-12-26 07:47:15.099335+00', NULL, '2095-01-13 11:01:22.081493+00', NULL, NULL, 'key_strict_fifo', '2020-12-26 07:47:15.099335+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO format_1_queue.job_common VALUES ('3df8cfeb-4bc1-415c-8b58-0ade3a88ac4a', 'scribe', 0, '{"runId": "0bc089b85b434dc5da48f879e7eeca9f"}', 'created', 2147483647, 0, 0, false, NULL, 86400, 604800, '36e11e5f19e46adba0ff13f4458307f7:0', NULL, NULL, NULL, '2020-12-26 07:47:15.108441+00', '2020-12-26 07:47:15.108441+00', NULL, NULL, '2095-01-13 11:01:22.108441+00', NULL, NULL, 'key_strict_fifo', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO format_1_queue.queue VALUES ('scribe', 'key_strict_fifo', 2147483647, 0, false, NULL, 86400, 2147483647, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2020-12-26 07:47:14.659643+00', '2020-12-26 07:47:14.659643+00');
INSERT INTO format_1_queue.queue VALUES ('clerk', 'key_strict_fifo', 2147483647, 0, false, NULL, 86400, 2147483647, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2020-12-26 07:47:14.672513+00', '2020-12-26 07:47:14.672513+00');

INSERT INTO format_1_queue.version VALUES (48, NULL, '2020-12-26 07:47:14.542304+00', '2020-12-26 07:47:14.533879+00', NULL, NULL);

SELECT pg_catalog.setval('format_1.runs_seq_seq', 18, true);

SELECT pg_catalog.setval('format_1.turns_seq_seq', 7, true);

ALTER TABLE ONLY format_1.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_1.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (run_id, key);

ALTER TABLE ONLY format_1.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_1.runs
    ADD CONSTRAINT runs_seq_key UNIQUE (seq);

ALTER TABLE ONLY format_1.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (conversation, seq);

ALTER TABLE ONLY format_1_queue.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_1_queue.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY format_1_queue.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY format_1_queue.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY format_1_queue.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);

ALTER TABLE ONLY format_1_queue.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY format_1_queue.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_1_queue.queue_stats_20261226
    ADD CONSTRAINT queue_stats_20261226_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_1_queue.queue_stats_20261227
    ADD CONSTRAINT queue_stats_20261227_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY format_1_queue.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);

ALTER TABLE ONLY format_1_queue.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);

ALTER TABLE ONLY format_1_queue.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);

ALTER TABLE ONLY format_1_queue.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);

CREATE INDEX approvals_expires_at_idx ON format_1.approvals USING btree (expires_at) WHERE (decision IS NULL);

CREATE INDEX approvals_run_id_idx ON format_1.approvals USING btree (run_id);

CREATE INDEX runs_agent_lane_idx ON format_1.runs USING btree (agent, lane) WHERE (job_id IS NOT NULL);

CREATE INDEX runs_due_at_idx ON format_1.runs USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX runs_finished_at_idx ON format_1.runs USING btree (finished_at) WHERE (finished_at IS NOT NULL);

CREATE UNIQUE INDEX job_common_i1 ON format_1_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::format_1_queue.job_state) AND (policy = 'short'::text));

CREATE INDEX job_common_i10 ON format_1_queue.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::format_1_queue.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i11 ON format_1_queue.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::format_1_queue.job_state) AND (NOT blocked));

CREATE INDEX job_common_i12 ON format_1_queue.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);

CREATE UNIQUE INDEX job_common_i13 ON format_1_queue.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::format_1_queue.job_state) AND upsert_by_key);

CREATE INDEX job_common_i14 ON format_1_queue.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::format_1_queue.job_state, 'retry'::format_1_queue.job_state, 'active'::format_1_queue.job_state, 'failed'::format_1_queue.job_state]));

CREATE INDEX job_common_i15 ON format_1_queue.job_common USING btree (name, created_on);

CREATE INDEX job_common_i16 ON format_1_queue.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);

CREATE INDEX job_common_i17 ON format_1_queue.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::format_1_queue.job_state) AND (singleton_key IS NOT NULL));

CREATE UNIQUE INDEX job_common_i2 ON format_1_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::format_1_queue.job_state) AND (policy = 'singleton'::text));

CREATE UNIQUE INDEX job_common_i3 ON format_1_queue.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::format_1_queue.job_state) AND (policy = 'stately'::text));

CREATE UNIQUE INDEX job_common_i4 ON format_1_queue.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::format_1_queue.job_state) AND (singleton_on IS NOT NULL));

CREATE UNIQUE INDEX job_common_i6 ON format_1_queue.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::format_1_queue.job_state) AND (policy = 'exclusive'::text));

CREATE INDEX job_common_i7 ON format_1_queue.job_common USING btree (name, group_id) WHERE ((state = 'active'::format_1_queue.job_state) AND (group_id IS NOT NULL));

CREATE UNIQUE INDEX job_common_i8 ON format_1_queue.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::format_1_queue.job_state, 'retry'::format_1_queue.job_state, 'failed'::format_1_queue.job_state])) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i9 ON format_1_queue.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::format_1_queue.job_state));

CREATE INDEX job_dep_parent_idx ON format_1_queue.job_dependency USING btree (parent_name, parent_id);

CREATE INDEX queue_stats_i1 ON ONLY format_1_queue.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261226_name_captured_on_deferred_count_queued_idx ON format_1_queue.queue_stats_20261226 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261227_name_captured_on_deferred_count_queued_idx ON format_1_queue.queue_stats_20261227 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX warning_i1 ON format_1_queue.warning USING btree (created_on DESC);

ALTER INDEX format_1_queue.job_pkey ATTACH PARTITION format_1_queue.job_common_pkey;

ALTER INDEX format_1_queue.queue_stats_i1 ATTACH PARTITION format_1_queue.queue_stats_20261226_name_captured_on_deferred_count_queued_idx;

ALTER INDEX format_1_queue.queue_stats_pkey ATTACH PARTITION format_1_queue.queue_stats_20261226_pkey;

ALTER INDEX format_1_queue.queue_stats_i1 ATTACH PARTITION format_1_queue.queue_stats_20261227_name_captured_on_deferred_count_queued_idx;

ALTER INDEX format_1_queue.queue_stats_pkey ATTACH PARTITION format_1_queue.queue_stats_20261227_pkey;

ALTER TABLE ONLY format_1.approvals
    ADD CONSTRAINT approvals_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_1.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_1.journal
    ADD CONSTRAINT journal_run_id_fkey FOREIGN KEY (run_id) REFERENCES format_1.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY format_1_queue.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES format_1_queue.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY format_1_queue.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES format_1_queue.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY format_1_queue.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES format_1_queue.queue(name);

ALTER TABLE ONLY format_1_queue.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES format_1_queue.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY format_1_queue.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES format_1_queue.queue(name) ON DELETE CASCADE;

