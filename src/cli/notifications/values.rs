//! Reads a channel's secrets. They are never arguments, which any user of the machine can see and a shell remembers.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read, Write};

use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex};

use crate::cli::output::Failure;
use crate::config::notifications::{ChannelKind, Field};
use crate::config::user_file::BYTE_ORDER_MARK;
use crate::error::{Error, ErrorKind};

const MAX_INPUT_BYTES: u64 = 16 << 10;
const CTRL_C: u8 = 3;

type Values = BTreeMap<String, String>;

pub fn keys_by_kind() -> String {
    let key =
        |field: &Field| if field.default.is_some() { format!(" [{}]", field.key) } else { format!(" {}", field.key) };
    let row = |kind: ChannelKind| format!("\n  {:9}{}", kind.name(), kind.fields().iter().map(key).collect::<String>());
    let rows = ChannelKind::ALL.into_iter().filter(|kind| !kind.fields().is_empty()).map(row);
    format!("Keys, with the optional ones in brackets:{}", rows.collect::<String>())
}

pub fn read(kind: ChannelKind) -> Result<Values, Failure> {
    let fields = kind.fields();
    if fields.is_empty() || io::stdin().is_terminal() {
        return fields.iter().map(|field| Ok((field.key.to_owned(), ask(field)?))).collect();
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).ok().filter(|text| text.len() as u64 <= MAX_INPUT_BYTES);
    let keys: Vec<_> = fields.iter().map(|field| field.key).collect();
    let hint = format!("Write one KEY=VALUE on each line. The keys for {} are {}.", kind.name(), keys.join(", "));
    let values =
        text.ok_or("The input is not UTF-8 text of at most 16 KiB".to_owned()).and_then(|text| parse(&text, &keys));
    Ok(values.map_err(|cause| Error::new(ErrorKind::Invalid, cause, hint))?)
}

fn parse(text: &str, keys: &[&str]) -> Result<Values, String> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let pair = |(number, line): (usize, &str)| {
        let pair = line
            .split_once('=')
            .map(|(key, value)| (key.trim().to_lowercase(), value.trim().trim_matches(['"', '\''])));
        let (key, value) = pair
            .filter(|(key, _)| keys.contains(&key.as_str()))
            .ok_or(format!("Line {number} does not start with a known key"))?;
        Ok((key, value.to_owned()))
    };
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let values = lines.map(pair).collect::<Result<Values, String>>()?;
    if values.is_empty() { Err("Standard input holds no values".to_owned()) } else { Ok(values) }
}

/// Without an echo. Ctrl+C ends the line rather than the process, which would leave the echo off.
fn ask(field: &Field) -> Result<String, Failure> {
    let usual = termios::tcgetattr(io::stdin()).map_err(io::Error::from)?;
    let mut hidden = usual.clone();
    hidden.local_modes -= LocalModes::ECHO | LocalModes::ISIG;
    hidden.special_codes[SpecialCodeIndex::VEOL] = CTRL_C;
    let set = |modes| termios::tcsetattr(io::stdin(), OptionalActions::Now, modes).map_err(io::Error::from);
    let default =
        field.default.map(|default| format!(", Enter for {}", if default.is_empty() { "none" } else { default }));
    set(&hidden)?;
    let mut line = [0; 4096];
    let typed = write!(io::stderr(), "{} (hidden{}): ", field.label, default.unwrap_or_default())
        .and_then(|()| io::stdin().read(&mut line));
    set(&usual)?;
    writeln!(io::stderr())?;
    match &line[..typed?] {
        [.., CTRL_C] | [] => Err(Error::new(ErrorKind::Invalid, "It was cancelled", "Nothing was changed.").into()),
        line => Ok(String::from_utf8_lossy(line).into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_read_as_people_save_it_and_never_quoted_back() {
        let clean = parse("url=https://example.com/?a=b\ntopic=t\n", &["url", "topic"]);
        assert_eq!(clean.as_ref().unwrap()["url"], "https://example.com/?a=b");
        assert_eq!(
            parse("\u{feff}# mine\r\n URL = \"https://example.com/?a=b\" \r\n\r\ntopic='t'", &["url", "topic"]),
            clean
        );
        assert_eq!(
            parse("https://example.com/secret?a=b", &["url"]).unwrap_err(),
            "Line 1 does not start with a known key"
        );
    }

    #[test]
    fn a_mistake_is_given_the_line_that_an_editor_shows() {
        let cause = parse("# mine\r\n\r\nurl=a\n\nwrong=b", &["url"]).unwrap_err();
        assert_eq!(cause, "Line 5 does not start with a known key");
    }
}
