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
1	team	2026-12-31 07:37:50.327726+00	t	\\x85f7b19f3abf38e0e6f0644cbbc081d8cf3588a37e0f83e66ef526e4f728d6f8b55391661c1d50554c1d357714295ec8	35218902
\.
COPY public.attempts (subject, count, since) FROM stdin;
\.
COPY public.audit (seq, id, at, kind, actor, origin, machine_id, card_id, card_title, summary, plain_summary, input) FROM stdin;
1	hub/team_d8369a5d9db5f582738956d9	1798702670661	team	admin	hub	\N	\N	\N	Made an invitation for a new admin	Made an invitation for a new admin	{}
2	hub/team_fefe69ae149c6e2ca2fff2f3	1798702671199	team	admin	token “hub.json” (127.0.0.1)	\N	\N	\N	Made an invitation for a new member	Made an invitation for a new member	{}
3	hub/team_5ce3c56626566d47834dd5ad	1798702671275	team	laptop	andon join (127.0.0.1)	\N	\N	\N	Added the machine laptop, invited by admin	Added the machine laptop, invited by admin	{}
4	hub/team_f94abfc4a59b59f4ad3c8c38	1798702671279	team	admin	hub	\N	\N	\N	Made a link that sets the password of laptop	Made a link that sets the password of laptop	{}
5	machine_54ba18c63901f2d0c3b01abc/denial/eb8ae164-dce2-480b-814c-13fdd4babf28	1798702669942	answer	careful	laptop: gate	machine_54ba18c63901f2d0c3b01abc	card_3OEJCrXX7hPwxEJxuTJqCERxi0L	Mine ✓	Denied Bash: shred notes	Denied (not shared)	{"answer":"deny","cwd":"/shop","input":{"command":"shred notes"},"tool":"Bash","why":"It runs shred notes."}
6	hub/team_7ea27f9f57478fc155780934	1798702671497	team	admin	token “hub.json” (127.0.0.1)	\N	\N	\N	Made an invitation for a new member	Made an invitation for a new member	{}
7	hub/team_93dd0d1d5778183a67c0f156	1798702671583	team	member	browser (127.0.0.1)	\N	\N	\N	Joined as member, invited by admin	Joined as member, invited by admin	{}
8	hub/team_0854d6c255a651541206ed7b	1798702671584	team	member	browser (127.0.0.1)	\N	\N	\N	Set their password	Set their password	{}
9	hub/team_c72a76ed298050b993640575	1798702671585	team	member	browser (127.0.0.1)	\N	\N	\N	Signed in	Signed in	{}
\.
COPY public.cards (id, machine_id, local_id, title, repository, branch, column_name, reason, model, created_at, updated_at, input_tokens, output_tokens, cache_write_tokens, cache_read_tokens, cost_microdollars, assignee, pinned, started_on, former_id, digest, since, version, body, spent) FROM stdin;
card_3OEJCrXX7hPwxEJxuTJqCERxi0L	machine_54ba18c63901f2d0c3b01abc	card_3OEJCrXX7hPwxEJxuTJqCERxi0L	Mine ✓	/work-tree/shop	main	in_review	\N	\N	1798702668905	1798702668927	3	30	0	0	\N	\N	0	\N	\N	c72d9a81c158881d	1798702668927	8	{"card":{"id":"card_3OEJCrXX7hPwxEJxuTJqCERxi0L","title":"Mine ✓","column":"in_review","reason":null,"detail":"Done.","pinned":false,"machine":"local","project":"/work-tree/shop","branch":"main","worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":["login"],"job_id":null,"first_prompt":"Fix the login","pull_requests":[{"repo":"example/shop","number":7,"state":"unknown","url":"https://github.com/example/shop/pull/7","finished_at":null,"origin":"session","standing":null,"stale":{"since":"2026-12-31T07:37:49.255Z","message":"GitHub is switched off","hint":"Remove `github = false` from config.toml."},"checked_at":null,"former_repo":null}],"issue":null,"tokens":{"input":3,"output":30,"cache_write":0,"cache_read":0},"cost":{"usd":null,"unpriced_tokens":33,"unpriced_models":["unknown"]},"context":{"tokens":1,"window":null,"compacted":false},"updated_at":"2026-12-31T07:37:48.927Z","created_at":"2026-12-31T07:37:48.905Z","since":"2026-12-31T07:37:48.927Z","blocked":false,"needs_you":false,"outcome":"finished","live":false,"mounted":false,"kept":true,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It is not working, and has pull request example/shop#7.","at":"2026-12-31T07:37:48.927Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["show_changes"],"unavailable":[],"operation":null,"task":null,"order":-1798702668905,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Mine ✓","branch":"main"},"repository":"/work-tree/shop"}	{"lines":[{"model":"unknown","unpriced_name":"unknown","quarters":[[1998558,[3,30,0,0,0,0],null]]}],"merge":null}
card_3OEJCvjaPYkBlF28YGmhmEDYhGT	machine_54ba18c63901f2d0c3b01abc	card_3OEJCvjaPYkBlF28YGmhmEDYhGT	Work in shop	/work-tree/shop	main	in_review	\N	\N	1798702668929	1798702668932	1	10	0	0	\N	\N	0	\N	\N	5e1282972d37b05f	1798702669718	8	{"card":{"id":"card_3OEJCvjaPYkBlF28YGmhmEDYhGT","title":"Tidy up","column":"in_review","reason":null,"detail":"Done.","pinned":false,"machine":"local","project":"/work-tree/shop","branch":"main","worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":["moved"],"job_id":null,"first_prompt":"Tidy up","pull_requests":[],"issue":null,"tokens":{"input":1,"output":10,"cache_write":0,"cache_read":0},"cost":{"usd":null,"unpriced_tokens":11,"unpriced_models":["unknown"]},"context":{"tokens":1,"window":null,"compacted":false},"updated_at":"2026-12-31T07:37:48.932Z","created_at":"2026-12-31T07:37:48.929Z","since":"2026-12-31T07:37:49.718Z","blocked":false,"needs_you":false,"outcome":"finished","live":false,"mounted":false,"kept":true,"moved_by_hand":true,"renamed":false,"evidence":{"text":"It was put here by hand, and the work has not gone on since.","at":"2026-12-31T07:37:49.718Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["show_changes"],"unavailable":[],"operation":null,"task":null,"order":-1798702668929,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Work in shop","branch":"main"},"repository":"/work-tree/shop"}	{"lines":[{"model":"unknown","unpriced_name":"unknown","quarters":[[1998558,[1,10,0,0,0,0],null]]}],"merge":null}
card_3OEJD4xUeMQDxL5l64xRNufuagD	machine_54ba18c63901f2d0c3b01abc	card_3OEJD4xUeMQDxL5l64xRNufuagD	Docs	/tmp/.tmpB1R9uN/shop	\N	backlog	\N	\N	1798702669161	1798702669161	0	0	0	0	0	\N	0	\N	\N	756e70c5e6b08a3c	1798702669161	8	{"card":{"id":"card_3OEJD4xUeMQDxL5l64xRNufuagD","title":"Docs","column":"backlog","reason":null,"detail":null,"pinned":false,"machine":"local","project":"/tmp/.tmpB1R9uN/shop","branch":null,"worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":[],"job_id":null,"first_prompt":"Write the docs","pull_requests":[],"issue":null,"tokens":{"input":0,"output":0,"cache_write":0,"cache_read":0},"cost":{"usd":0.0,"unpriced_tokens":0,"unpriced_models":[]},"context":null,"updated_at":"2026-12-31T07:37:49.161Z","created_at":"2026-12-31T07:37:49.161Z","since":"2026-12-31T07:37:49.161Z","blocked":false,"needs_you":false,"outcome":null,"live":false,"mounted":false,"kept":false,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It has not been started.","at":"2026-12-31T07:37:49.161Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":[],"unavailable":[],"operation":null,"task":{"prompt":"Write the docs","images":["4729e459d46c6a48fa5ca9198158c469.png"],"goal":"it builds","worktree":true,"worktree_name":null,"background":false,"model":null,"permission_mode":"plan","remote":null},"order":-1798702669161,"queue":{"prompts":[{"id":"aa4c691a","text":"And an index","images":[],"queued_at":"2026-12-31T07:37:49.479Z","held":false,"now":false,"sending":false}],"paused":null,"waiting":"The card has not been started."},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":[],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Docs","branch":null},"repository":"/tmp/.tmpB1R9uN/shop"}	{"lines":[],"merge":null}
card_3OEJDKbxgh4abfnFTYUKjztxH2K	hub	6ebc9a663c2a905732de04608fe48e36	Shared	github.com/example/shop	\N	backlog	\N	\N	1798702671599	1798702671599	0	0	0	0	0	\N	0	\N	\N		1798702671599	12	{"card":{"id":"card_3OEJDKbxgh4abfnFTYUKjztxH2K","title":"Shared","column":"backlog","reason":null,"detail":null,"pinned":false,"machine":"hub","project":"github.com/example/shop","branch":null,"worktree":null,"unread":false,"tempo":null,"queued":0,"session_ids":[],"job_id":null,"first_prompt":"Port it","pull_requests":[],"issue":null,"tokens":{"input":0,"output":0,"cache_write":0,"cache_read":0},"cost":{"usd":0.0,"unpriced_tokens":0,"unpriced_models":[]},"context":null,"updated_at":"2026-12-31T07:37:51.599Z","created_at":"2026-12-31T07:37:51.599Z","since":"2026-12-31T07:37:51.599Z","blocked":false,"needs_you":false,"outcome":null,"live":false,"mounted":false,"kept":false,"moved_by_hand":false,"renamed":true,"evidence":{"text":"It is in the shared backlog.","at":"2026-12-31T07:37:51.599Z"},"caveat":null,"tasks":null,"subagents_running":0,"terminals":[],"model":null,"forked_from":null,"at_checkpoint":false,"actions":["pin","rename","move","archive","mark_unread","edit_task","reorder","combine","start","send","open_shell","open_editor","mute","link_pull_request","forget"],"unavailable":[],"operation":null,"task":{"prompt":"Port it","images":[],"goal":null,"worktree":false,"worktree_name":null,"background":false,"model":null,"permission_mode":null,"remote":null},"order":-1798702671599,"queue":{"prompts":[],"paused":null,"waiting":null},"goal":null,"launch_error":null,"diff":null,"project_name":"shop","hidden":false,"move_targets":["in_progress","waiting","in_review","done","archive"],"asks":[],"muted":false,"seq":0,"remote":null},"plain":{"title":"Shared","branch":null},"repository":"github.com/example/shop"}	{}
\.
COPY public.clock (id, version, access) FROM stdin;
1	14	1
\.
COPY public.commands (id, person, machine_id, card_id, action, state, created_at, finished_at, receipt) FROM stdin;
\.
COPY public.comments (id, card_id, author, at, text) FROM stdin;
ef23a43ac66c6dd595cf5885a0a92d6d	card_3OEJDKbxgh4abfnFTYUKjztxH2K	member	1798702671612	Mind the cache
\.
COPY public.credentials (id, hash, person, name, created_at, used_at, expires_at) FROM stdin;
token_9c62066e614750771ae120fd	d7c9c13aecb807f5690921672f89683c043fabb94c38872e22731bebbd4f7dfa	admin	hub.json	1798702670403	1798702670403	\N
session_dbfef115d3552abe93666c15	cdca951806d5df163aecbe14a38cc41d515a8a90022e9cd095a5e5ffedbd2b64	member	browser (127.0.0.1)	1798702671586	1798702671586	1801294671586
\.
COPY public.invitations (id, hash, purpose, role, person, created_by, expires_at) FROM stdin;
invitation_6ba3546e279f78242393e5fe	8cc0dc24628ab3d0c2fcbf7bbaf242bbbb6f1ae9af77b6c65b06eeef4d02cb2d	person	admin	\N	admin	1798706270660
invitation_cfb09cd1d3aef31416fe2fa3	69fd4261f5b78e270367fca733c19bca98a576372f02b312aa5bde58510ab710	password	member	laptop	admin	1798789071279
\.
COPY public.machines (id, name, owner, installation, token, sharing, checkouts, andon_version, joined_at, left_at, replica, link, seen_at, audit_cursor, version) FROM stdin;
machine_54ba18c63901f2d0c3b01abc	laptop	laptop	099f6eeff850ff6bab78a3704e5a9afa104797bcaf524449a63bb550bc84eeb0	189d0f20e4a89e02799172f551c750eb916b8927eac016120b6d1b63868f1c76	{"share":"content","control":false,"terminals":false,"allow":[]}	[]	0.1.0	1798702671273	\N	\N	\N	1798702671689	5	13
\.
COPY public.moves (card_id, at, column_name, reason, waited_for, waited_since, watched) FROM stdin;
card_3OEJCrXX7hPwxEJxuTJqCERxi0L	1798702668927	in_review	\N	\N	\N	0
card_3OEJCvjaPYkBlF28YGmhmEDYhGT	1798702668932	done	\N	\N	\N	0
card_3OEJCvjaPYkBlF28YGmhmEDYhGT	1798702669718	in_review	\N	\N	\N	0
card_3OEJD4xUeMQDxL5l64xRNufuagD	1798702669161	backlog	\N	\N	\N	0
\.
COPY public.people (name, role, password, created_at, removed_at) FROM stdin;
admin	admin	\N	1798702670395	\N
laptop	member	\N	1798702671266	\N
member	member	$argon2id$v=19$m=19456,t=2,p=1$NzY0MzIwYjYxNmMxYmZmZDBmZDFhYTQ4NjZmYjNhOWQ$jJbXjMWlXxd13HzKv8OYdF3Z3SlDH93XXw1ho++8gkI	1798702671582	\N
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
