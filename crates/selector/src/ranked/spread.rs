//! Counts the stretches and the documents in which an ngram occurs. Its occurrences come in any order.

use mwu_index_core::ngrams::Place;
use mwu_runtime::{Result, Tally, Workspace};

pub(super) struct Spread {
    places: Vec<Place>,
    most: usize,
    /// The stretches and the documents of an ngram with more places than that.
    tallies: [Tally<8>; 2],
    is_tallied: bool,
}

mwu_runtime::shares!(Spread { PLACES = 1 / 48, STRETCHES = 1 / 96, DOCUMENTS = 1 / 96 });

impl Spread {
    pub fn new(workspace: &Workspace) -> Self {
        let tallies =
            [Self::STRETCHES, Self::DOCUMENTS].map(|share| Tally::new(workspace, workspace.share(share)));
        let most = workspace.share(Self::PLACES) / (2 * size_of::<Place>());
        Self { places: Vec::new(), most, tallies, is_tallied: false }
    }

    #[inline]
    pub fn add(&mut self, place: Place) -> Result<()> {
        self.places.push(place);
        if self.places.len() > self.most { self.tally() } else { Ok(()) }
    }

    #[cold]
    fn tally(&mut self) -> Result<()> {
        self.is_tallied = true;
        let [stretches, documents] = &mut self.tallies;
        self.places.drain(..).try_for_each(|place| {
            stretches
                .add(place.stretch.to_be_bytes())
                .and_then(|()| documents.add(place.document.to_be_bytes()))
        })
    }

    /// The numbers of distinct stretches and documents. It is empty again afterwards.
    #[inline]
    pub fn drain(&mut self) -> Result<[u64; 2]> {
        if self.is_tallied {
            return self.drain_tallies();
        }
        // Both numbers rise along the corpus, so their sum puts both in order.
        self.places.sort_unstable_by_key(|place| place.stretch + place.document);
        let distinct = self.places.windows(2).fold([1, 1], |[stretches, documents], pair| {
            let (before, after) = (pair[0], pair[1]);
            [
                stretches + u64::from(before.stretch != after.stretch),
                documents + u64::from(before.document != after.document),
            ]
        });
        self.places.clear();
        Ok(distinct)
    }

    #[cold]
    fn drain_tallies(&mut self) -> Result<[u64; 2]> {
        self.tally()?;
        self.is_tallied = false;
        let mut distinct = [0; 2];
        for (tally, distinct) in self.tallies.iter_mut().zip(&mut distinct) {
            tally.drain(1, |_, _| {
                *distinct += 1;
                Ok(())
            })?;
        }
        Ok(distinct)
    }
}
