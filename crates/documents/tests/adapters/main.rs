mod damage;
mod markup;
mod packages;
mod pdf;
mod tables;

use mwu_documents::{Error, Kind, Options, Result, Sink};

const OPTIONS: Options = Options { memory: 64 << 20, text_field: None, language: None, is_sample: false };

/// A line for each document and each paragraph.
#[derive(Default)]
struct Lines(Vec<String>);

impl Sink for Lines {
    fn document(&mut self, name: &str, fields: &[(&str, &str)]) -> Result<()> {
        let fields = fields.iter().map(|(name, value)| format!(" {name}={value}"));
        self.0.push(format!("#{name}{}", fields.collect::<String>()));
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        self.0.push(text.to_owned());
        Ok(())
    }

    fn fault(&mut self, error: Error) -> Result<()> {
        Err(error)
    }
}

fn read_with(kind: Kind, bytes: impl AsRef<[u8]>, options: &Options) -> Result<String> {
    let mut lines = Lines::default();
    mwu_documents::read(kind, bytes.as_ref().to_vec().into(), options, &mut lines).map(|()| lines.0.join("|"))
}

fn read(kind: Kind, bytes: impl AsRef<[u8]>) -> String {
    read_with(kind, bytes, &OPTIONS).unwrap()
}

fn refusal(kind: Kind, bytes: impl AsRef<[u8]>) -> Error {
    read_with(kind, bytes, &OPTIONS).unwrap_err()
}
