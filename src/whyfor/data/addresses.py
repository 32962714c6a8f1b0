"""Where the publishers keep the named sets' files, and each file's SHA-256 where it is known."""

_GITHUB = "https://raw.githubusercontent.com"
_COSE = f"{_GITHUB}/salesforce/cos-e/master/data"
_COMMONSENSE_QA = "https://s3.amazonaws.com/commensenseqa"  # their spelling
_ECQA = f"{_GITHUB}/dair-iitd/ECQA-Dataset/main"
_ESNLI = f"{_GITHUB}/OanaMariaCamburu/e-SNLI/master/dataset"
_COMVE = (
    f"{_GITHUB}/wangcunxiang/SemEval2020-Task4-Commonsense-Validation-and-Explanation"
    "/master/ALL%20data"
)

#: By path within a data folder.
FILES: dict[str, tuple[str, str | None]] = {
    "cose_v1.0/cose_train_v1.0_processed.jsonl": (
        f"{_COSE}/v1.0/cose_train_v1.0_processed.jsonl",
        "df9f83ac4891f38e0771470858d5f1c4b5bb08fee5c53f38f9df9b3d3675ea74",
    ),
    "cose_v1.0/train_rand_split.jsonl": (
        f"{_COSE}/v1.0/train_rand_split.jsonl",
        "1989ce97e24d8572113d6a18f44e0f11ee9d206fb9bf9a1133937645583e697e",
    ),
    "cose_v1.0/cose_dev_v1.0_processed.jsonl": (
        f"{_COSE}/v1.0/cose_dev_v1.0_processed.jsonl",
        "ab7b8ac91bca1a6ba798816af6aca703a739f576c919360ddc376d9d3046be53",
    ),
    "cose_v1.0/dev_rand_split.jsonl": (
        f"{_COSE}/v1.0/dev_rand_split.jsonl",
        "790dd2a8492e7f3b51ded04116de603115b7acaded32ea84f6a7101f9d571ac1",
    ),
    "cose_v1.11/cose_train_v1.11_processed.jsonl": (
        f"{_COSE}/v1.11/cose_train_v1.11_processed.jsonl",
        "4c0ccfd34243cf7af62b441643437769663edcb980b991487f766b97a547e9bd",
    ),
    "cose_v1.11/train_rand_split.jsonl": (
        f"{_COMMONSENSE_QA}/train_rand_split.jsonl",
        "58ffa3c8472410e24b8c43f423d89c8a003d8284698a6ed7874355dedd09a2fb",
    ),
    "cose_v1.11/cose_dev_v1.11_processed.jsonl": (
        f"{_COSE}/v1.11/cose_dev_v1.11_processed.jsonl",
        "a8367c94901ba249e48bcec76eaff9e7b91cec0f0e4d94879975d7d1b952bc41",
    ),
    "cose_v1.11/dev_rand_split.jsonl": (
        f"{_COMMONSENSE_QA}/dev_rand_split.jsonl",
        "3210497fdaae614ac085d9eb873dd7f4d49b6f965a93adadc803e1229fd8a02a",
    ),
    "ecqa/ecqa.jsonl": (f"{_ECQA}/ecqa.jsonl", None),
    "ecqa/author_split/train_ids.txt": (
        f"{_ECQA}/author_split/train_ids.txt",
        "ee610debd88af00ff4447de42f9457cf8470b0bc586a4f4a8ab7dd025d1225a2",
    ),
    "ecqa/author_split/val_ids.txt": (
        f"{_ECQA}/author_split/val_ids.txt",
        "5d8c8b798839227e06455d951e9597701c46da2e3906cd4f4b885d8fb9d5f847",
    ),
    "ecqa/author_split/test_ids.txt": (
        f"{_ECQA}/author_split/test_ids.txt",
        "5b5f2d96c3a7f2e3e9c0745c10fc737d9655d1d3efc9fde31ba4970dc0261d75",
    ),
    "esnli/esnli_train_1.csv": (
        f"{_ESNLI}/esnli_train_1.csv",
        "7311c7bc16ad9f6a9adcd116a62ef991e1803dc0d71e253ce66b975c2aba8ee5",
    ),
    "esnli/esnli_train_2.csv": (
        f"{_ESNLI}/esnli_train_2.csv",
        "c8827fa2ba1ef5891f077d6fafbfc2fdb6cab1271968b74257e08d3b2b3cbacc",
    ),
    "esnli/esnli_dev.csv": (
        f"{_ESNLI}/esnli_dev.csv",
        "d7a656d196eea18fd827d6f5486b00f5d4cf469dbf13a252cc211495a186bcb4",
    ),
    "esnli/esnli_test.csv": (
        f"{_ESNLI}/esnli_test.csv",
        "9269aa8075dbfed0fa8a5012eb2ac9c18a92be139671f05df897f69092592927",
    ),
    "comve/Dev Data/subtaskA_dev_data.csv": (
        f"{_COMVE}/Dev%20Data/subtaskA_dev_data.csv",
        "60f32177d667016e4ca2513fe75113f4e30b8336e3d3c5b8de4bcedfa53571bc",
    ),
    "comve/Dev Data/subtaskA_gold_answers.csv": (
        f"{_COMVE}/Dev%20Data/subtaskA_gold_answers.csv",
        "405e8a28b1d79c19deb7855d44c46e9ac2e5d0d09dd2280476b21341fa492a95",
    ),
    "comve/Dev Data/subtaskC_gold_answers.csv": (
        f"{_COMVE}/Dev%20Data/subtaskC_gold_answers.csv",
        "17c2f6dc8ab64df4d888536586887463a713daa23fcd5290ef726ecbe9fa8241",
    ),
    "comve/Test Data/subtaskA_gold_answers.csv": (
        f"{_COMVE}/Test%20Data/subtaskA_gold_answers.csv",
        "a0fb5a54d788975168d87e058339aa490842e89c94d0719d2ca3016b47a39836",
    ),
    "comve/Test Data/subtaskA_test_data.csv": (
        f"{_COMVE}/Test%20Data/subtaskA_test_data.csv",
        "801e49314f3d6b2dcb72f30cce58d1212b4d84c1fc9b7f1e1da27c6285a32814",
    ),
    "comve/Test Data/subtaskC_gold_answers.csv": (
        f"{_COMVE}/Test%20Data/subtaskC_gold_answers.csv",
        "236018a5cc558b5f28a8f32cbe7f80a9d3cfc673d00819a669ec8bf5dffe000b",
    ),
    "comve/Training  Data/subtaskA_answers_all.csv": (
        f"{_COMVE}/Training%20%20Data/subtaskA_answers_all.csv",
        "8a30a09dcfcdc536d03201bea976708dff3813691667a3c1a346af15bfabbc69",
    ),
    "comve/Training  Data/subtaskA_data_all.csv": (
        f"{_COMVE}/Training%20%20Data/subtaskA_data_all.csv",
        "e0f0dca581e92d6f97a819f44a3157058741e1c9dc92fd036f91bf3adf382215",
    ),
    "comve/Training  Data/subtaskC_answers_all.csv": (
        f"{_COMVE}/Training%20%20Data/subtaskC_answers_all.csv",
        "2041f39a7e561afef3cb28690f98153236ca7bbe2ab5cca16992fdc82d24f826",
    ),
}
for _name in ("train_rand_split.jsonl", "dev_rand_split.jsonl"):
    FILES[f"ecqa/cqa/{_name}"] = FILES[f"cose_v1.11/{_name}"]
