SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.attempts (
    subject text NOT NULL,
    count bigint NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.audit (
    seq bigint NOT NULL,
    id text NOT NULL,
    at bigint NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    origin text NOT NULL,
    machine_id text,
    card_id text,
    card_title text,
    summary text NOT NULL,
    plain_summary text NOT NULL,
    input text NOT NULL
);
CREATE TABLE public.cards (
    id text NOT NULL,
    machine_id text NOT NULL,
    local_id text NOT NULL,
    title text NOT NULL,
    repository text,
    branch text,
    column_name text NOT NULL,
    reason text,
    model text,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cost_microdollars bigint,
    assignee text,
    pinned bigint DEFAULT 0 NOT NULL,
    started_on text,
    former_id text,
    digest text,
    since bigint NOT NULL,
    version bigint NOT NULL,
    body text NOT NULL,
    spent text NOT NULL
);
CREATE TABLE public.clock (
    id bigint NOT NULL,
    version bigint NOT NULL,
    access bigint NOT NULL
);
CREATE TABLE public.commands (
    id text NOT NULL,
    person text NOT NULL,
    machine_id text NOT NULL,
    card_id text NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    created_at bigint NOT NULL,
    finished_at bigint,
    receipt text
);
CREATE TABLE public.comments (
    id text NOT NULL,
    card_id text NOT NULL,
    author text NOT NULL,
    at bigint NOT NULL,
    text text NOT NULL
);
CREATE TABLE public.credentials (
    id text NOT NULL,
    hash text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    created_at bigint NOT NULL,
    used_at bigint NOT NULL,
    expires_at bigint
);
CREATE TABLE public.invitations (
    id text NOT NULL,
    hash text NOT NULL,
    purpose text NOT NULL,
    role text NOT NULL,
    person text,
    created_by text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.machines (
    id text NOT NULL,
    name text NOT NULL,
    owner text,
    installation text NOT NULL,
    token text,
    sharing text NOT NULL,
    checkouts text NOT NULL,
    andon_version text NOT NULL,
    joined_at bigint NOT NULL,
    left_at bigint,
    replica text,
    link text,
    seen_at bigint NOT NULL,
    audit_cursor bigint NOT NULL,
    version bigint NOT NULL
);
CREATE TABLE public.moves (
    card_id text NOT NULL,
    at bigint NOT NULL,
    column_name text NOT NULL,
    reason text,
    waited_for text,
    waited_since bigint,
    watched bigint NOT NULL
);
CREATE TABLE public.people (
    name text NOT NULL,
    role text NOT NULL,
    password text,
    created_at bigint NOT NULL,
    removed_at bigint
);
CREATE UNLOGGED TABLE public.relay (
    replica text NOT NULL,
    n bigint NOT NULL,
    mail text NOT NULL
);
CREATE TABLE public.removals (
    card_id text NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.replicas (
    id text NOT NULL,
    seen_at bigint NOT NULL
);
COPY public._sqlx_migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	team	2026-12-31 05:02:55.016393+00	t	\\x85f7b19f3abf38e0e6f0644cbbc081d8cf3588a37e0f83e66ef526e4f728d6f8b55391661c1d50554c1d357714295ec8	30767113
\.
COPY public.attempts (subject, count, since) FROM stdin;
\.
COPY public.audit (seq, id, at, kind, actor, origin, machine_id, card_id, card_title, summary, plain_summary, input) FROM stdin;
1	hub/team_108794890cfd495c68288544	1798693375244	team	admin	hub	\N	\N	\N	Made an invitation for a new admin	Made an invitation for a new admin	{}
2	hub/team_f81c70bf92620eaf2c3dffa3	1798693375823	team	admin	token “hub.json” (127.0.0.1)	\N	\N	\N	Made an invitation for a new member	Made an invitation for a new member	{}
3	hub/team_f8b19084dae02261bcab7a59	1798693375915	team	laptop	andon join (127.0.0.1)	\N	\N	\N	Added the machine laptop, invited by admin	Added the machine laptop, invited by admin	{}
4	hub/team_037fb5f83696816fdf98c8c9	1798693375924	team	admin	hub	\N	\N	\N	Made a link that sets the password of laptop	Made a link that sets the password of laptop	{}
5	machine_1edf87a2707bae48c27b7980/denial/68f57250-96b3-44f8-a2f5-ecf2846f74cb	1798693374768	answer	careful	laptop: gate	machine_1edf87a2707bae48c27b7980	card_3OE0MuWZFPYph2qugWoPa19xgL7	Mine ✓	Denied Bash: shred notes	Denied (not shared)	{"answer":"deny","cwd":"/shop","input":{"command":"shred notes"},"tool":"Bash","why":"It runs shred notes."}
6	hub/team_b9af315f6bc3a83574aeddfc	1798693376765	team	admin	token “hub.json” (127.0.0.1)	\N	\N	\N	Made an invitation for a new member	Made an invitation for a new member	{}
7	hub/team_6333e7598c8ee49c59fe9e34	1798693376850	team	member	browser (127.0.0.1)	\N	\N	\N	Joined as member, invited by admin	Joined as member, invited by admin	{}
8	hub/team_7d4b0a182a4212890fbe9333	1798693376865	team	member	browser (127.0.0.1)	\N	\N	\N	Set their password	Set their password	{}
9	hub/team_b64c24e457731615214f7318	1798693376865	team	member	browser (127.0.0.1)	\N	\N	\N	Signed in	Signed in	{}
\.
COPY public.cards (id, machine_id, local_id, title, repository, branch, column_name, reason, model, created_at, updated_at, input_tokens, output_tokens, cache_write_tokens, cache_read_tokens, cost_microdollars, assignee, pinned, started_on, former_id, digest, since, version, body, spent) FROM stdin;
card_3OE0MuWZFPYph2qugWoPa19xgL7	machine_1edf87a2707bae48c27b7980	card_3OE0MuWZFPYph2qugWoPa19xgL7	Mine ✓	/work-tree/shop	main	in_review	\N	\N	1798693374120	1798693374133	3	30	0	0	\N	\N	0	\N	\N	cb599566f2a0aaad	1798693374133	8	{"card":{"id":"card_3OE0MuWZFPYph2qugWoPa19xgL7","title":"Mine ✓","column":"in_review","reason":null,"detail":"Done.","pinned":false,"machine":"local","project":"/work-tree/shop","branch":"main","worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":["login"],"job_id":null,"first_prompt":"Fix the login","pull_requests":[{"repo":"example/shop","number":7,"state":"unknown","url":"https://github.com/example/shop/pull/7","finished_at":null,"origin":"session","standing":null,"stale":{"since":"2026-12-31T05:02:54.279Z","message":"GitHub is switched off","hint":"Remove `github = false` from config.toml."},"checked_at":null,"former_repo":null}],"issue":null,"tokens":{"input":3,"output":30,"cache_write":0,"cache_read":0},"cost":{"usd":null,"unpriced_tokens":33,"unpriced_models":["unknown"]},"context":{"tokens":1,"window":null,"compacted":false},"updated_at":"2026-12-31T05:02:54.133Z","created_at":"2026-12-31T05:02:54.120Z","since":"2026-12-31T05:02:54.133Z","blocked":false,"needs_you":false,"outcome":"finished","live":false,"mounted":false,"kept":true,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It is not working, and has pull request example/shop#7.","at":"2026-12-31T05:02:54.133Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["show_changes"],"unavailable":[],"operation":null,"task":null,"order":-1798693374120,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Mine ✓","branch":"main"},"repository":"/work-tree/shop"}	{"lines":[{"model":"unknown","unpriced_name":"unknown","quarters":[[1998548,[3,30,0,0,0,0],null]]}],"merge":null}
card_3OE0MvPIsl0YgCXYq9wx0dgqbL3	machine_1edf87a2707bae48c27b7980	card_3OE0MvPIsl0YgCXYq9wx0dgqbL3	Docs	/tmp/.tmp3AdGWp/shop	\N	backlog	\N	\N	1798693374227	1798693374227	0	0	0	0	0	\N	0	\N	\N	7e3f0722fb99634f	1798693374227	8	{"card":{"id":"card_3OE0MvPIsl0YgCXYq9wx0dgqbL3","title":"Docs","column":"backlog","reason":null,"detail":null,"pinned":false,"machine":"local","project":"/tmp/.tmp3AdGWp/shop","branch":null,"worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":[],"job_id":null,"first_prompt":"Write the docs","pull_requests":[],"issue":null,"tokens":{"input":0,"output":0,"cache_write":0,"cache_read":0},"cost":{"usd":0.0,"unpriced_tokens":0,"unpriced_models":[]},"context":null,"updated_at":"2026-12-31T05:02:54.227Z","created_at":"2026-12-31T05:02:54.227Z","since":"2026-12-31T05:02:54.227Z","blocked":false,"needs_you":false,"outcome":null,"live":false,"mounted":false,"kept":false,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It has not been started.","at":"2026-12-31T05:02:54.227Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":[],"unavailable":[],"operation":null,"task":{"prompt":"Write the docs","images":["4729e459d46c6a48fa5ca9198158c469.png"],"goal":"it builds","worktree":true,"worktree_name":null,"background":false,"model":null,"permission_mode":"plan","remote":null},"order":-1798693374227,"queue":{"prompts":[{"id":"bbc35dd9","text":"And an index","images":[],"queued_at":"2026-12-31T05:02:54.462Z","held":false,"now":false,"sending":false}],"paused":null,"waiting":"The card has not been started."},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Docs","branch":null},"repository":"/tmp/.tmp3AdGWp/shop"}	{"lines":[],"merge":null}
card_3OE0MyicXGt4V3Z5KKHHA0vYfbF	machine_1edf87a2707bae48c27b7980	card_3OE0MyicXGt4V3Z5KKHHA0vYfbF	Work in shop	/work-tree/shop	main	in_review	\N	\N	1798693374135	1798693374138	1	10	0	0	\N	\N	0	\N	\N	5b159e264a30dc36	1798693374577	8	{"card":{"id":"card_3OE0MyicXGt4V3Z5KKHHA0vYfbF","title":"Tidy up","column":"in_review","reason":null,"detail":"Done.","pinned":false,"machine":"local","project":"/work-tree/shop","branch":"main","worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":["moved"],"job_id":null,"first_prompt":"Tidy up","pull_requests":[],"issue":null,"tokens":{"input":1,"output":10,"cache_write":0,"cache_read":0},"cost":{"usd":null,"unpriced_tokens":11,"unpriced_models":["unknown"]},"context":{"tokens":1,"window":null,"compacted":false},"updated_at":"2026-12-31T05:02:54.138Z","created_at":"2026-12-31T05:02:54.135Z","since":"2026-12-31T05:02:54.577Z","blocked":false,"needs_you":false,"outcome":"finished","live":false,"mounted":false,"kept":true,"moved_by_hand":true,"renamed":false,"evidence":{"text":"It was put here by hand, and the work has not gone on since.","at":"2026-12-31T05:02:54.577Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["show_changes"],"unavailable":[],"operation":null,"task":null,"order":-1798693374135,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Work in shop","branch":"main"},"repository":"/work-tree/shop"}	{"lines":[{"model":"unknown","unpriced_name":"unknown","quarters":[[1998548,[1,10,0,0,0,0],null]]}],"merge":null}
card_3OE0NARtE7KhnaUQCTOaCA7F39X	hub	355341a349adaf7cc57a8351415aa6eb	Shared	github.com/example/shop	\N	backlog	\N	\N	1798693376872	1798693376872	0	0	0	0	0	\N	0	\N	\N		1798693376872	12	{"card":{"id":"card_3OE0NARtE7KhnaUQCTOaCA7F39X","title":"Shared","column":"backlog","reason":null,"detail":null,"pinned":false,"machine":"hub","project":"github.com/example/shop","branch":null,"worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":[],"job_id":null,"first_prompt":"Port it","pull_requests":[],"issue":null,"tokens":{"input":0,"output":0,"cache_write":0,"cache_read":0},"cost":{"usd":0.0,"unpriced_tokens":0,"unpriced_models":[]},"context":null,"updated_at":"2026-12-31T05:02:56.872Z","created_at":"2026-12-31T05:02:56.872Z","since":"2026-12-31T05:02:56.872Z","blocked":false,"needs_you":false,"outcome":null,"live":false,"mounted":false,"kept":false,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It is in the shared backlog.","at":"2026-12-31T05:02:56.872Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["pin","rename","move","archive","mark_unread","edit_task","reorder","combine","start","send","open_shell","open_editor","mute","link_pull_request","forget"],"unavailable":[],"operation":null,"task":{"prompt":"Port it","images":[],"goal":null,"worktree":false,"worktree_name":null,"background":false,"model":null,"permission_mode":null,"remote":null},"order":-1798693376872,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":["in_progress","waiting","in_review","done","archive"],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Shared","branch":null},"repository":"github.com/example/shop"}	{}
\.
COPY public.clock (id, version, access) FROM stdin;
1	14	1
\.
COPY public.commands (id, person, machine_id, card_id, action, state, created_at, finished_at, receipt) FROM stdin;
\.
COPY public.comments (id, card_id, author, at, text) FROM stdin;
73af611fbd3874ff2464bb94794be69e	card_3OE0NARtE7KhnaUQCTOaCA7F39X	member	1798693376882	Mind the cache
\.
COPY public.credentials (id, hash, person, name, created_at, used_at, expires_at) FROM stdin;
token_6a76e8f575b5bf15808f761e	78622850ab64bd60146dd6e4945b8b855cbdd732342a7217dd1e86a72df8b327	admin	hub.json	1798693375081	1798693375081	\N
session_52d62d7168c5bb811b762188	a1465f363dc52c826224e9f27a485d6b5bd54d7ab7859838fe348f4d4c7ecfd3	member	browser (127.0.0.1)	1798693376866	1798693376866	1801285376866
\.
COPY public.invitations (id, hash, purpose, role, person, created_by, expires_at) FROM stdin;
invitation_f72e2fa13cadce405178a742	6796147fe65e6b1a34fb37b867b2b8b36cf60f8dc5f431afa3e95c78599e9ca7	person	admin	\N	admin	1798696975243
invitation_7d03b31a9815722f0cd4654c	19c281d9dacc9b2175263cf4d7b624f46656a7649286e839f325b49f9e70c9c2	password	member	laptop	admin	1798779775922
\.
COPY public.machines (id, name, owner, installation, token, sharing, checkouts, andon_version, joined_at, left_at, replica, link, seen_at, audit_cursor, version) FROM stdin;
machine_1edf87a2707bae48c27b7980	laptop	laptop	b40175b6565d854e3b169bdd6e180a1f140b137f58f899155af8f79bd4c6f954	6e09048704b1843439ab2f1245f70f26f622dfbfed6794b7a461d7181f3a4625	{"share":"content","control":false,"terminals":false,"allow":[]}	[]	0.1.0	1798693375908	\N	\N	\N	1798693376970	5	13
\.
COPY public.moves (card_id, at, column_name, reason, waited_for, waited_since, watched) FROM stdin;
card_3OE0MuWZFPYph2qugWoPa19xgL7	1798693374133	in_review	\N	\N	\N	0
card_3OE0MvPIsl0YgCXYq9wx0dgqbL3	1798693374227	backlog	\N	\N	\N	0
card_3OE0MyicXGt4V3Z5KKHHA0vYfbF	1798693374138	done	\N	\N	\N	0
card_3OE0MyicXGt4V3Z5KKHHA0vYfbF	1798693374577	in_review	\N	\N	\N	0
\.
COPY public.people (name, role, password, created_at, removed_at) FROM stdin;
admin	admin	\N	1798693375074	\N
laptop	member	\N	1798693375902	\N
member	member	$argon2id$v=19$m=19456,t=2,p=1$NTRjYTgwYTVlYjNkNmY5YmNmYjQ4YmNkOWEzNWRhZmY$obFy7l8J0MYgCD8bG1EOwJW0jE5j2jbvlI0ISEEiWzI	1798693376850	\N
\.
COPY public.relay (replica, n, mail) FROM stdin;
\.
COPY public.removals (card_id, version, at) FROM stdin;
\.
COPY public.replicas (id, seen_at) FROM stdin;
\.
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_id_key UNIQUE (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_machine_id_local_id_key UNIQUE (machine_id, local_id);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.clock
    ADD CONSTRAINT clock_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.commands
    ADD CONSTRAINT commands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_installation_key UNIQUE (installation);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_token_key UNIQUE (token);
ALTER TABLE ONLY public.moves
    ADD CONSTRAINT moves_pkey PRIMARY KEY (card_id, at, column_name);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.removals
    ADD CONSTRAINT removals_pkey PRIMARY KEY (card_id);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
CREATE INDEX audit_by_card ON public.audit USING btree (card_id, at);
CREATE INDEX audit_by_time ON public.audit USING btree (at, seq);
CREATE INDEX audit_with_content ON public.audit USING btree (machine_id) WHERE ((summary <> plain_summary) OR (input <> '{}'::text));
CREATE INDEX cards_by_former_id ON public.cards USING btree (former_id) WHERE (former_id IS NOT NULL);
CREATE INDEX cards_by_version ON public.cards USING btree (version);
CREATE INDEX cards_in_archive ON public.cards USING btree (pinned, updated_at) WHERE (column_name = 'archive'::text);
CREATE INDEX comments_by_card ON public.comments USING btree (card_id, at);
CREATE INDEX machines_by_version ON public.machines USING btree (version);
CREATE INDEX moves_by_time ON public.moves USING btree (at);
CREATE INDEX removals_by_version ON public.removals USING btree (version);
