//! Writes small ONNX files. The numbers are those of the fields in `onnx.proto`.

fn varint(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn block(field: usize, content: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(content.as_ref().len()), content.as_ref()].concat()
}

const FLOAT: usize = 1;
const INTEGERS: usize = 7;

/// Operators in a row.
pub struct Chain {
    graph: Vec<u8>,
    steps: usize,
}

impl Chain {
    /// A size of 0 is left free.
    pub fn taking(shape: [usize; 4]) -> Self {
        let sizes = shape.map(|size| block(1, if size == 0 { block(2, "N") } else { number(1, size) }));
        let tensor = [number(1, FLOAT), block(2, sizes.concat())].concat();
        Self { graph: block(11, [block(1, "0"), block(2, block(1, tensor))].concat()), steps: 0 }
    }

    pub fn then(self, operator: &str, lists: &[(&str, &[usize])]) -> Self {
        let attributes = lists.iter().flat_map(|(name, list)| {
            let integers = list.iter().flat_map(|&integer| number(8, integer)).collect();
            block(5, [block(1, name), integers, number(20, INTEGERS)].concat())
        });
        self.node(operator, attributes.collect())
    }

    /// An operator whose second input is a constant.
    pub fn with(mut self, operator: &str, shape: &[usize], values: &[f32]) -> Self {
        let name = format!("constant {}", self.steps);
        let sizes = shape.iter().flat_map(|&size| number(1, size)).collect();
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.graph.extend(block(5, [sizes, number(2, FLOAT), block(8, &name), block(9, bytes)].concat()));
        self.node(operator, block(1, name))
    }

    fn node(mut self, operator: &str, more: Vec<u8>) -> Self {
        let [input, output] = [self.steps, self.steps + 1].map(|step| step.to_string());
        self.graph.extend(block(1, [block(1, input), more, block(2, output), block(4, operator)].concat()));
        Self { steps: self.steps + 1, ..self }
    }

    pub fn bytes(self) -> Vec<u8> {
        let graph = [self.graph, block(12, block(1, self.steps.to_string()))].concat();
        [number(1, 8), block(7, graph), block(8, number(2, 13))].concat()
    }
}
