//! The protocol's building blocks: big-endian numbers, and lists that start with their length.

#[derive(Default)]
pub struct WireWriter(Vec<u8>);

impl WireWriter {
    pub fn byte(&mut self, value: u8) -> &mut Self {
        self.0.push(value);
        self
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        self.0.extend(value.to_be_bytes());
        self
    }

    pub fn long(&mut self, value: i64) -> &mut Self {
        self.0.extend(value.to_be_bytes());
        self
    }

    pub fn count(&mut self, value: usize) -> &mut Self {
        self.int(i32::try_from(value).unwrap_or(i32::MAX))
    }

    /// -1 stands for none.
    pub fn maybe(&mut self, value: Option<usize>) -> &mut Self {
        match value {
            Some(value) => self.count(value),
            None => self.int(-1),
        }
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).0.extend(bytes.as_ref());
        self
    }

    pub fn list<T>(&mut self, items: &[T], write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self) -> &mut Self {
        items.iter().fold(self.count(items.len()), write)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

/// Gives `None` for anything cut short or out of range: the bytes come from a JVM that runs a stranger's code.
pub struct WireReader<'a>(pub &'a [u8]);

impl<'a> WireReader<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*head)
    }

    pub fn int(&mut self) -> Option<i32> {
        self.take().map(i32::from_be_bytes)
    }

    pub fn long(&mut self) -> Option<i64> {
        self.take().map(i64::from_be_bytes)
    }

    pub fn count(&mut self) -> Option<usize> {
        usize::try_from(self.int()?).ok()
    }

    pub fn below(&mut self, limit: usize) -> Option<usize> {
        self.count().filter(|&index| index < limit)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        let (head, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(head)
    }

    pub fn text(&mut self) -> Option<String> {
        self.bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.count()?).map(|_| read(self)).collect()
    }
}
