//! Secrets are put together from parts, so that no scanner takes this file for a leak.

use proptest::prelude::*;
use serde_json::json;

use super::{MASK, Masker};

const NOISE: &str = "q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Fg5Hj0PsAe";

fn masked(text: &str) -> String {
    Masker::default().text(text)
}

/// `¤` stands for random characters, `¦` for nothing, and what must be masked is between `«` and `»`.
fn check(case: &str) {
    let case = case.replace('¤', NOISE).replace('¦', "");
    let expected: String =
        case.split(['«', '»']).enumerate().map(|(index, part)| if index % 2 == 1 { MASK } else { part }).collect();
    assert_eq!(masked(&case.replace(['«', '»'], "")), expected);
    assert_eq!(masked(&expected), expected);
}

#[test]
fn secrets_are_masked_and_the_text_around_them_stays() {
    for case in [
        "Use «sk-¦ant-api03-¤», please.",
        "postgres://app:«Zq8p@ss/word14»@db and mysql -u root -p«Zq8word11» shop",
        "<password>«Zq8word11»</password>\nmachine example.com\n  login me\n  password «Zq8word10»",
        "«sk-¦proj-¤» «sk-¤» («gh¦p_¤») «github¦_pat_11_¤» «gl¦pat-¤» «npm¦_¤» «hf¦_¤» «AI¦za¤»",
        "«xo¦xb-12-34-¤» «sk¦_live_¤» «wh¦sec_¤» «ya¦29.¤» «S¦G.¤.¤».",
        "id «AK¦IAZ7Q2LM9XW4RT6YB1»\naws_secret_access_key = «¤/K7+x»",
        r#"{"text":"one\n«gh¦s_¤»\nAPI_TOKEN=«abcdefgh»\ntwo"}"#,
        "鍵は«gh¦p_¤»です",
        "Deploy with «sk-¦ant-api03-q7Z…»",
        "a «ey¦JhbGciOiJIUzI1NiJ9.ey¦JzdWIiOiIxIn0.¤». b «ey¦JhbGciOiJIUzI1NiJ9.ey¦Jz…»",
        "https://hooks.sl¦ack.com/services/«T01/B02/¤» is it",
        "curl -H 'Authori¦zation: Bearer «abc.def»' -H \"authori¦zation: Basic «dXNlcjpwdw==»\" -H 'X-Api-Key: «¤»'",
        "headers[\"Authori¦zation\"] = \"token «¤»\"\nAuthori¦zation: «¤»",
        "Coo¦kie: «sid=¤; theme=dark»\nAccept: */*",
        "postgres://app:¦«s3cr@t»@db.internal:5432/app redis://:¦«hunter»@cache and amqp://app:¦«hunt»…",
        "curl -s -u admin:¦«hunter2» https://example.com",
        "DB_PASS¦WORD=«hunter»\nDB_HOST=db\nexport JWT_SEC¦RET=\"«two words»\" # ours\nSTRIPE_KEY=«¤»",
        "     3\tSMTP_PASS='«a$b#c d»'\n+PGPASS¦WORD=«p@ss;w0rd» psql",
        "DB_PASS¦WORD=«my.pass» A_PASS=«Xk(9d!w» B_PASS=«TOP_SECRET» C_PASS=«http4ever»\nDB_PASS¦WORD = «swordfish»",
        "**Pass¦word:** `«hunter»`, API key: `«¤»`, `DB_PASS=«hunter»`, `DB_PASS=` and mongodb://u:¦«a/b+c»@host",
        "environment:\n  POSTGRES_PASS¦WORD: «letmein»\n  pass¦word: «swordfish»\n",
        r#"{"pass¦word": "«hunter»", "apiKey": "«¤»", "user": "ann"} {\"client_secret\":\"«¤»\"}"#,
        "const API_KEY: &str = \"«¤»\"; pass¦word = '«it\\'s»'",
        "mysql --pass¦word=«letmein» --token «¤» https://example.com/?access_token=«¤»&page=2",
        "Server=db;Pass¦word=«Tr0ub4dor»;Database=app //registry.example.com/:_authToken=«¤»",
        "API_TOKEN=«550e8400-e29b-41d4-a716-446655440000» BOT_TOKEN=«MTA4.Gh7x.¤»",
        "-----BEGIN RSA PRIV¦ATE KEY-----\n«¤¤\n¤¤\nAb==»\n-----END RSA PRIV¦ATE KEY-----\nDone.",
        r#""-----BEGIN PRIV¦ATE KEY-----«\n¤¤\n¤\n»-----END PRIV¦ATE KEY-----\n""#,
        "1\t-----BEGIN OPENSSH PRIV¦ATE KEY-----\n«2\t¤¤\n3\t¤¤»\n(cut)",
        "tail:\n«¤¤\nAb==»\n-----END EC PRIV¦ATE KEY-----",
    ] {
        check(case);
    }
}

#[test]
fn hashes_ids_and_ordinary_code_are_left_alone() {
    for case in [
        "commit 0e84a10c2b7f4d9e8a1b3c5d7e9f0a2b4c6d8e1f and GIT_SHA=0e84a10c2b7f4d9e8a1b3c5d7e9f0a2b4c6d8e1f",
        "session 550e8400-e29b-41d4-a716-446655440000, \"key\": \"550e8400-e29b-41d4-a716-446655440000\"",
        "card_2MtCMwXZOHPSlEMDe7OYW6bRfXX toolu_01¤ \"integrity\": \"sha512-¤¤==\"",
        "let token = lexer.next_token(); let password = form.password.clone(); self.api_key = api_key",
        "fn login(password: &str, token: Option<String>, secret: Sha256Digest) { connect(password=pw_from_user) }",
        "const BAD_PASSWORD: DWORD = 0x00001; const SECRET: &[u8; 32] = &[1]; send(Password::Cleartext(\n",
        "password: string;\nAPI_KEY: string;\n  password: hashed,\n  token: token2\nif password == other {}",
        "API_KEY = os.environ[\"API_KEY\"]\nTOKEN: process.env.TOKEN,\nSECRET=settings.SECRET,",
        "TOKEN=$GITHUB_TOKEN PASSWORD=${DB_PASSWORD} SECRET=$(cat secret) API_KEY=<your key> TOKEN=\nNEXT=1",
        "token: ${{ secrets.GITHUB_TOKEN }}\nid-token: write\ncredentials: 'include', password: \"Password\"",
        "MAX_TOKENS=4096 max_tokens: 100000 SORT_KEY=created_at CACHE_KEY=v1-¤ PWD=/home/dev BYPASS=enabled",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json USE_TOKEN=true PUBLIC_KEY=¤",
        "Authorization: Bearer $TOKEN, Authorization: Bearer <token>, an Authorization: Bearer header.",
        "http://localhost:3000/a@b http://localhost:3000?to=a@b.c ssh://git@host:22/x https://u:${PW}@host",
        "task-ant-colony-simulation-runner sk-folding-cube-animation-name npm_config_registry_url_value",
        "key.starts_with(\"-----BEGIN PRIV¦ATE KEY-----\") && key.ends_with(\"-----END PRIV¦ATE KEY-----\")",
        "-----BEGIN CERTIFICATE-----\n¤¤\n-----END CERTIFICATE-----",
        "The password is wrong. Password: the one that you chose. error: \"password\": \"must be longer\"",
    ] {
        check(case);
    }
}

#[test]
fn a_colour_code_hides_no_secret_and_each_counts_once() {
    let mut masker = Masker::default();
    assert_eq!(masker.text(&format!("\u{1b}[31mgh\u{1b}[0mp_{NOISE}")), MASK);
    masker.text(&format!("gh{}_{NOISE} and API_TOKEN=gh{0}_{NOISE} and npm_{NOISE}", 'p'));
    assert_eq!(masker.count(), 2);
}

#[test]
fn a_json_field_is_masked_by_its_name_too() {
    let input = json!({"user": "ann", "password": "hunter", "headers": [{"Authorization": format!("Token {NOISE}")}]});
    let expected = json!({"user": "ann", "password": MASK, "headers": [{"Authorization": MASK}]});
    assert_eq!(Masker::default().field("", input.clone()), expected);
    assert_eq!(Masker::off().field("", input.clone()), input);
}

proptest! {
    #![proptest_config(crate::board::seeded(200))]

    #[test]
    fn a_secret_is_gone_whatever_surrounds_it(
        before in "[ -~é鍵\n]{0,40}",
        start in "gh[po]_|sk-an[t]-|API_TOKEN=|password: \"|Authorization: Bearer |://me:",
        secret in "[a-z][A-Z][0-9][A-Za-z0-9]{20,40}",
        after in "[ -~é鍵\n]{0,40}",
    ) {
        let end = if start.starts_with(':') { "@host" } else if start.ends_with('"') { "\"" } else { "" };
        let masked = masked(&format!("{before}\n{start}{secret}{end} {after}"));
        prop_assert!(!masked.contains(&secret[..12]) && !masked.contains(&secret[secret.len() - 12..]), "{}", masked);
    }

    #[test]
    fn hashes_and_uuids_among_words_stay(text in "(([0-9a-f]{7,64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|token|key|commit|password)[ ,\n]){1,12}") {
        prop_assert_eq!(masked(&text), text);
    }

    #[test]
    fn only_the_masked_parts_change(text in r#"(TOKEN|password|_KEY|[=:'"\\ \n@é…]|://|-----(BEGIN|END) PRIVAT[E] KEY-----|[a-zA-Z0-9]{1,30}){0,24}"#) {
        let (masked, mut rest) = (masked(&text), text.as_str());
        for part in masked.split(MASK) {
            let found = rest.split_once(part);
            prop_assert!(found.is_some(), "{}", masked);
            rest = found.unwrap().1;
        }
    }
}
